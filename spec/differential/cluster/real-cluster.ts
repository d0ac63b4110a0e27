import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, startRedis, type RedisServer } from '../../support/redis-server.js';
import {
  encodeCommand,
  endOfFrame,
  parseFrames,
  show,
  type Argv,
  type Frame,
} from '../../support/resp.js';
import {
  CONNECTIONS,
  CRASH,
  NODES,
  play,
  portable,
  REPLICA,
  SETTLE,
  withIds,
  type Identity,
  type Recording,
  type Script,
} from './script.js';

const RANGES = [
  [0, 5460],
  [5461, 10_922],
  [10_923, 16_383],
];

/** How many milliseconds a reply may take, and the nodes to agree. */
const [PATIENCE, LONG_PATIENCE] = [5000, 60_000];

/** A connection that keeps its replies. */
class Wire {
  readonly frames: Frame[] = [];
  readonly socket: Socket;
  #unread = '';

  constructor({ host, port }: RedisServer) {
    this.socket = connect({ host, port, noDelay: true }).on('error', () => {});
    this.socket.on('data', (chunk) => {
      this.#unread += chunk.toString('latin1');
      for (
        let end;
        (end = endOfFrame(this.#unread, 0)) >= 0;
        this.#unread = this.#unread.slice(end)
      ) {
        this.frames.push(...parseFrames(this.#unread.slice(0, end)));
      }
    });
  }

  /** Waits until there have been `count` replies in all. One that never comes shows as a difference. */
  async reach(count: number): Promise<void> {
    while (this.frames.length < count && !this.socket.destroyed) {
      const signal = AbortSignal.timeout(PATIENCE);
      await once(this.socket, 'data', { signal }).catch(() => this.socket.destroy());
    }
  }

  async ask(...argv: Argv): Promise<Frame> {
    this.socket.write(encodeCommand(argv));
    await this.reach(1);
    return this.frames.pop()!;
  }
}

/** Three real primaries and one replica. */
export class RealCluster {
  readonly #servers: RedisServer[] = [];
  readonly #controls: Wire[] = [];
  readonly #nodes: Identity[] = [];

  async start(): Promise<this> {
    for (let node = 0; node < NODES; node++) {
      const bus = await freePort();
      const flags = ['--cluster-enabled', 'yes', '--cluster-port', `${bus}`, '--hz', '100'];
      const server = await startRedis(
        ...flags,
        '--repl-diskless-sync-delay',
        '0',
        '--repl-ping-replica-period',
        '1',
      );
      const control = new Wire(server);
      this.#servers.push(server);
      this.#controls.push(control);
      this.#nodes.push({ id: (await control.ask('CLUSTER', 'MYID')).text, address: server });
      await control.ask('CLUSTER', 'SET-CONFIG-EPOCH', node + 1);
      if (node !== REPLICA) await control.ask('CLUSTER', 'ADDSLOTSRANGE', ...RANGES[node]);
      for (const earlier of this.#controls.slice(0, -1)) {
        await earlier.ask('CLUSTER', 'MEET', server.host, server.port, bus);
      }
    }
    const follow = () => this.#controls[REPLICA].ask('CLUSTER', 'REPLICATE', this.#nodes[0].id);
    await until(async () => (await follow()).text === 'OK');
    await this.#settle();
    return this;
  }

  /** Runs `script` from empty. Each line waits for the replies that the stand-in had given by then. */
  async record(script: Script): Promise<Recording> {
    for (const control of this.#controls) {
      await control.ask('FLUSHALL');
      await control.ask('SCRIPT', 'FLUSH');
    }
    const { received } = play(script);
    const wires = Array.from({ length: CONNECTIONS }, (_, n) => new Wire(this.#servers[n % NODES]));
    for (const wire of wires) await wire.ask('PING');

    for (const [index, [connection, ...argv]] of script.lines.entries()) {
      if (argv[0] === CRASH) await this.#crash(connection);
      else if (argv[0] === SETTLE) await this.#settle();
      else {
        if (connection === REPLICA) await this.#replicate();
        wires[connection].socket.write(encodeCommand(withIds(argv, this.#nodes)));
      }
      const counts = received.map(
        (replies) => replies.findLastIndex(({ cause }) => cause <= index) + 1,
      );
      for (const [n, wire] of wires.entries()) await wire.reach(counts[n]);
      // A command that blocks has no reply, but has run once a later one to its node has.
      if (received[connection][counts[connection] - 1]?.cause !== index && argv[0] !== CRASH) {
        await this.#controls[connection % NODES].ask('PING');
      }
    }
    for (const { socket } of wires) if (!socket.destroyed) await once(socket.end(), 'close');

    const replies = wires.map(({ frames }, n) =>
      frames.map((frame, at) =>
        portable(frame, script.lines[received[n][at]?.cause ?? 0], this.#nodes),
      ),
    );
    return { ...script, replies };
  }

  async stop(): Promise<void> {
    for (const { socket } of this.#controls) socket.destroy();
    for (const server of this.#servers) await server.stop();
  }

  /** Waits until the replica has all that its primary has. */
  async #replicate(): Promise<void> {
    const offsetOf = async (node: number) =>
      Number(
        /master_repl_offset:(\d+)/.exec(
          (await this.#controls[node].ask('INFO', 'replication')).text,
        )![1],
      );
    const wanted = await offsetOf(0);
    await until(async () => (await offsetOf(REPLICA)) >= wanted);
  }

  /** Waits until every node is content, and has the same map, with the replica in it. */
  async #settle(): Promise<void> {
    // A failover has not begun when its command is answered.
    await sleep(1000);
    await until(async () => {
      const maps = (await this.#askAll('CLUSTER', 'SLOTS')).map(show);
      const states = await this.#askAll('CLUSTER', 'INFO');
      return (
        new Set(maps).size === 1 &&
        this.#nodes.every(({ id }) => maps[0].includes(id)) &&
        states.every(({ text }) => text.includes('cluster_state:ok'))
      );
    });
  }

  async #crash(node: number): Promise<void> {
    await this.#askAll('CONFIG', 'SET', 'cluster-node-timeout', 3000);
    await this.#servers[node].stop();
    this.#controls[node].socket.destroy();
    await until(async () =>
      (await this.#askAll('CLUSTER', 'INFO')).every(({ text }) =>
        /cluster_slots_fail:[1-9]/.test(text),
      ),
    );
  }

  #askAll(...argv: Argv): Promise<Frame[]> {
    const live = this.#controls.filter(({ socket }) => !socket.destroyed);
    return Promise.all(live.map((control) => control.ask(...argv)));
  }
}

async function until(holds: () => Promise<boolean>): Promise<void> {
  for (const start = Date.now(); !(await holds()); await sleep(5)) {
    if (Date.now() - start > LONG_PATIENCE) throw new Error('The real cluster did not settle');
  }
}
