import {
  Database,
  type DatabaseWith,
  defineDatabase,
  hashes,
  snapshots,
  streams,
  strings,
} from 'keyloft/database';
import { expectTypeOf } from 'vitest';
import type { Structure } from '../../lib/engine/stored.js';
import type { JournalFormat } from '../../lib/persistence/journal/codec.js';
import type { RdbCodecs } from '../../lib/persistence/rdb/values.js';
import type { TYPE_COMMANDS } from '../../lib/types/commands.js';
import type { listRdb } from '../../lib/types/list/rdb.js';
import type { TypeFolder, TypeName } from '../../lib/types/listing.js';

const Sessions = defineDatabase(strings, hashes);
const db = new Sessions({ maxMemory: '64mb' });

expectTypeOf(db.get('k')).toEqualTypeOf<string | null>();
expectTypeOf(db.hgetall('k')).toEqualTypeOf<Record<string, string>>();
expectTypeOf(db.expire('k', 1)).toEqualTypeOf<boolean>();
expectTypeOf(db.transaction((tx) => tx.hincrby('k', 'n', 1))).toEqualTypeOf<number>();
const raw = db.with({ integers: 'bigint' }).with({ strings: 'bytes' });
expectTypeOf(raw.incr('k')).toEqualTypeOf<bigint>();
expectTypeOf(raw.hget('k', 'f')).toEqualTypeOf<Uint8Array | null>();
expectTypeOf(db).not.toHaveProperty('lpush');
expectTypeOf(raw).not.toHaveProperty('publish');
expectTypeOf(Sessions).not.toHaveProperty('fromSnapshot');
expectTypeOf(new (defineDatabase())()).not.toHaveProperty('get');
expectTypeOf(
  defineDatabase(strings, snapshots).fromSnapshot(new Uint8Array()).get('k'),
).toEqualTypeOf<string | null>();

// A function can ask for only the commands that it uses, and a class can be extended.
const count = (counters: DatabaseWith<'strings'>) => counters.incr('n');
count(db);
count(new Database());
// @ts-expect-error It has no strings.
count(new (defineDatabase(streams))());
export class Names extends Sessions {
  nameOf = (id: string) => this.hget(id, 'name');
}

// Fields may be an object that is declared as an interface.
interface User {
  name: string;
  visits: number;
  email?: string;
}
declare const user: User;
db.hset('k', user);
db.hsetex('k', user, { ex: 1 });
db.mset(user);
new Database().xadd('k', '*', user);
db.hset('k', new Map([['name', 'Ada']]));
db.hset('k', [['name', 'Ada']]);
// @ts-expect-error A field holds no object.
db.hset('k', { user });
// @ts-expect-error Nor a boolean.
db.hset('k', { admin: true });
// @ts-expect-error A field needs a value.
db.hset('k', 'name');
// @ts-expect-error An array holds pairs.
db.hset('k', ['name', 'Ada']);
// @ts-expect-error A date has no fields to store.
db.hset('k', new Date());

// A value can't be stored until its type is listed, and then each table must have it.
expectTypeOf<Structure['type']>().toEqualTypeOf<TypeName>();
expectTypeOf<keyof RdbCodecs>().toEqualTypeOf<TypeName>();
expectTypeOf<keyof JournalFormat['codecs']>().toEqualTypeOf<TypeName>();
expectTypeOf<keyof typeof TYPE_COMMANDS>().toEqualTypeOf<TypeFolder>();
expectTypeOf<typeof listRdb>().toExtend<RdbCodecs['list']>();
expectTypeOf<typeof listRdb>().not.toExtend<RdbCodecs['hash']>();
