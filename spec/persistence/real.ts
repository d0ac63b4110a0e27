import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { toBytes } from '../../lib/encoding/bytes.js';
import { startRedis } from '../support/redis-server.js';
import type { Argv } from '../support/resp.js';

/** Runs `work` on a real server that has loaded `snapshot`, if one is given. */
export async function withRedis<Result>(
  snapshot: Uint8Array | undefined,
  work: (call: (argv: Argv) => Promise<unknown>, save: () => Promise<Buffer>) => Promise<Result>,
  flags: string[] = [],
): Promise<Result> {
  const dir = mkdtempSync(join(tmpdir(), 'keyloft-rdb-'));
  const file = join(dir, 'dump.rdb');
  if (snapshot) writeFileSync(file, snapshot);
  const strict = ['--sanitize-dump-payload', 'yes'];
  const server = await startRedis('--dir', dir, ...strict, ...flags).catch((error) => {
    rmSync(dir, { recursive: true });
    throw error;
  });
  const client = new Redis(server.port, server.host);
  try {
    return await work(
      ([name, ...args]) =>
        client.call(String(name), ...args.map((arg) => Buffer.from(toBytes(String(arg))))),
      () => client.save().then(() => readFileSync(file)),
    );
  } finally {
    client.disconnect();
    await server.stop();
    rmSync(dir, { recursive: true });
  }
}
