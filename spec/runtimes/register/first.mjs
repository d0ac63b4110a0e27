// With no flag, the clients' files have been found, and not yet run, when keyloft/register runs.
import { sharedStandIn } from 'keyloft/register';
import { Redis } from 'ioredis';
import { createClient } from 'redis';

const url = `redis://127.0.0.1:${process.env.TRIPWIRE_PORT}`;
await new Redis(url).set('one', 'hello');
await (await createClient({ url }).connect()).set('other', 'hello');
console.log(...sharedStandIn().db.mget('one', 'other'));
