import { redirect } from 'keyloft/mock';

redirect(await import('ioredis'));
