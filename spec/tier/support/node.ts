import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { freePort, type RedisServer, startRedis } from '../../support/redis-server.js';
import { clusterFlags, formCluster } from './servers.js';

/** A server that a test may kill, and start again with its port and its files. */
export class Node {
  readonly admin: Redis;
  readonly #flags: string[];
  #server: RedisServer | undefined;

  private constructor(
    readonly port: number,
    flags: string[],
  ) {
    const dir = mkdtempSync(join(tmpdir(), 'keyloft-node-'));
    this.#flags = [
      '--port',
      String(port),
      '--dir',
      dir,
      '--repl-diskless-sync-delay',
      '0',
      ...flags,
    ];
    const patient = { retryStrategy: () => 20, maxRetriesPerRequest: null };
    const options = { ...patient, lazyConnect: true, enableReadyCheck: false };
    this.admin = new Redis(port, '127.0.0.1', options).on('error', () => {});
    onTestFinished(async () => {
      this.admin.disconnect();
      await this.kill();
      rmSync(dir, { recursive: true, force: true });
    });
  }

  static async start(...flags: string[]): Promise<Node> {
    const node = new Node(await freePort(), flags);
    await node.revive();
    return node;
  }

  /** Three primaries, each of which goes on serving while another is down. */
  static async startCluster(): Promise<Node[]> {
    const nodes: Node[] = [];
    while (nodes.length < 3) nodes.push(await Node.start(...(await clusterFlags())));
    await formCluster(nodes.map(({ admin }) => admin));
    return nodes;
  }

  async kill(): Promise<void> {
    await this.#server?.stop();
  }

  async revive(...flags: string[]): Promise<void> {
    this.#server = await startRedis(...this.#flags, ...flags);
  }
}

/** Begins to move a slot. `move` takes some of its keys across, and `finish` the rest. */
export async function beginMigration(slot: number, from: Node, to: Node) {
  const [fromId, toId] = await Promise.all([from, to].map(({ admin }) => admin.cluster('MYID')));
  await to.admin.cluster('SETSLOT', slot, 'IMPORTING', fromId);
  await from.admin.cluster('SETSLOT', slot, 'MIGRATING', toId);
  const move = async (count: number) => {
    const keys = await from.admin.cluster('GETKEYSINSLOT', slot, count);
    const where = ['127.0.0.1', to.port, '', 0, 20_000];
    if (keys.length > 0) await from.admin.call('MIGRATE', ...where, 'KEYS', ...keys);
  };
  const finish = async () => {
    await move(100_000);
    for (const { admin } of [to, from]) await admin.cluster('SETSLOT', slot, 'NODE', toId);
  };
  return { move, finish };
}
