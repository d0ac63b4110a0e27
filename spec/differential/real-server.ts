import { connect, type Socket } from 'node:net';
import { startRedis, type RedisServer } from '../support/redis-server.js';
import { encodeCommand, endOfFrame } from '../support/resp.js';
import { CONNECTIONS, withIds } from './connections.js';
import type { Trial } from './exchange.js';

/** A command that changes nothing, and that MONITOR does not show. */
const PROBE = encodeCommand(['SLOWLOG', 'LEN']);
const CLIENT_ID = encodeCommand(['CLIENT', 'ID']);
const CLEAN_UP = [
  ['CLIENT', 'SETNAME', 'control'],
  ['FLUSHALL'],
  ['SCRIPT', 'FLUSH'],
  ['FUNCTION', 'FLUSH'],
  ['CONFIG', 'SET', 'notify-keyspace-events', ''],
].map(encodeCommand);

/** A connection that keeps all that it receives, and counts the replies. */
class Peer {
  id = 0;
  wire = '';
  frames = 0;
  #partial = '';
  #wake = () => {};
  readonly socket: Socket;

  constructor({ host, port }: RedisServer) {
    const buffer = Buffer.allocUnsafe(65_536);
    const callback = (length: number) => this.#receive(buffer.toString('latin1', 0, length));
    this.socket = connect({ host, port, noDelay: true, onread: { buffer, callback } });
    // A connection that Redis has dropped shows up as missing replies.
    this.socket.on('error', () => {}).on('close', () => this.#wake());
  }

  /** Learns its client id, and then starts afresh. */
  async identify(): Promise<this> {
    this.id = Number((await this.ask(CLIENT_ID)).slice(1));
    [this.wire, this.frames] = ['', 0];
    return this;
  }

  /** Waits until there have been `frames` replies in all, or the connection has closed. */
  async reach(frames: number): Promise<void> {
    while (this.frames < frames && !this.socket.closed) {
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  /** Sends commands that get one reply each, and returns those. */
  async ask(...commands: Buffer[]): Promise<string> {
    this.wire = '';
    this.socket.write(Buffer.concat(commands));
    await this.reach(this.frames + commands.length);
    return this.wire;
  }

  #receive(chunk: string): true {
    this.wire += chunk;
    const unread = this.#partial + chunk;
    let at = 0;
    for (let end; (end = endOfFrame(unread, at)) >= 0; at = end) this.frames++;
    this.#partial = unread.slice(at);
    this.#wake();
    return true;
  }
}

/**
 * A real Redis that repeats trials.
 *
 * Each turn is one pipeline, and the next begins only when Redis has run it all, so that the
 * connections interleave exactly as they did on the stand-in. The last reply shows that it has. If
 * there is none, as when a command blocks, a probe sent afterwards on another connection does.
 */
export class RealServer {
  #server!: RedisServer;
  #control!: Peer;

  async start(): Promise<this> {
    // A high `hz` makes it notice short timeouts promptly.
    this.#server = await startRedis('--hz', '500');
    this.#control = new Peer(this.#server);
    return this;
  }

  /**
   * Runs the commands of a trial from empty, and returns all that each connection got, in turn.
   * Replies that have not come after `patience` milliseconds are left out.
   */
  async repeat({ turns, frameCounts }: Trial, patience: number): Promise<string> {
    await this.#control.ask(...CLEAN_UP);
    const peers = await this.#open(1);
    const giveUp = setTimeout(
      () => [this.#control, ...peers].forEach(({ socket }) => socket.destroy()),
      patience,
    );

    for (const { connection, commands, needsOthers, framesSoFar, isAnswered } of turns) {
      if (needsOthers && peers.length === 1) peers.push(...(await this.#open(CONNECTIONS - 1)));
      const ids = peers.map(({ id }) => id);
      const bytes = commands.map((sent) => sent.bytes ?? encodeCommand(withIds(sent.argv, ids)));
      peers[connection].socket.write(Buffer.concat(bytes));
      await peers[connection].reach(framesSoFar);
      if (!isAnswered) await this.#control.ask(PROBE);
    }
    for (const [i, peer] of peers.entries()) await peer.reach(frameCounts[i]);
    for (const { socket } of peers) socket.end();
    for (const peer of peers) await peer.reach(Infinity);
    clearTimeout(giveUp);
    // It may have crashed, or been left paused.
    if (this.#control.socket.destroyed || peers.some(({ frames }, i) => frames < frameCounts[i]))
      await this.stop().then(() => this.start());
    return peers.map((peer) => peer.wire).join('');
  }

  async stop(): Promise<void> {
    this.#control.socket.destroy();
    await this.#server.stop();
  }

  #open(count: number): Promise<Peer[]> {
    return Promise.all(Array.from({ length: count }, () => new Peer(this.#server).identify()));
  }
}
