import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, onTestFinished } from 'vitest';
import { type RedisServer, startRedis } from '../../support/redis-server.js';
import { eventually } from './fleet.js';
import { clusterFlags, formCluster, reservePort } from './servers.js';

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
    const node = new Node(await reservePort(), flags);
    await node.revive();
    return node;
  }

  /** Three primaries, each of which goes on serving while another is down. */
  static async startCluster(...flags: string[]): Promise<Node[]> {
    const nodes: Node[] = [];
    while (nodes.length < 3) nodes.push(await Node.start(...(await clusterFlags()), ...flags));
    await formCluster(nodes.map(({ admin }) => admin));
    return nodes;
  }

  /** Waits until this replica has all that `primary` has been given so far. */
  async catchUpWith(primary: Node): Promise<void> {
    const field = async ({ admin }: Node, name: string) =>
      new RegExp(`^${name}:(\\w+)`, 'm').exec(await admin.info('replication'))?.[1];
    await eventually(async () => expect(await field(this, 'master_link_status')).toBe('up'));
    const offset = Number(await field(primary, 'master_repl_offset'));
    await eventually(async () =>
      expect(Number(await field(this, 'slave_repl_offset'))).toBeGreaterThanOrEqual(offset),
    );
  }

  async kill(): Promise<void> {
    await this.#server?.stop();
  }

  async revive(...flags: string[]): Promise<void> {
    this.#server = await startRedis(...this.#flags, ...flags);
  }
}

/** Begins to move a slot. `move` takes some of its keys across, by count or by name, and `finish` the rest. */
export async function beginMigration(slot: number, from: Node, to: Node) {
  const [fromId, toId] = await Promise.all([from, to].map(({ admin }) => admin.cluster('MYID')));
  await to.admin.cluster('SETSLOT', slot, 'IMPORTING', fromId);
  await from.admin.cluster('SETSLOT', slot, 'MIGRATING', toId);
  const move = async (which: number | string[]) => {
    const keys = Array.isArray(which)
      ? which
      : await from.admin.cluster('GETKEYSINSLOT', slot, which);
    const where = ['127.0.0.1', to.port, '', 0, 20_000];
    if (keys.length > 0) await from.admin.call('MIGRATE', ...where, 'KEYS', ...keys);
  };
  const finish = async () => {
    await move(100_000);
    for (const { admin } of [to, from]) await admin.cluster('SETSLOT', slot, 'NODE', toId);
  };
  return { move, finish };
}
