import { Socket } from 'node:net';
import type { Link, LinkListener, StandIn } from '../../stand-in/index.js';
import { Courier, onNextTurn, type Recipient } from './courier.js';

/** More round trips than any client needs to log in, become ready and subscribe again. */
const HANDSHAKE_ROUNDS = 8;

const couriers = /* @__PURE__ */ new WeakMap<StandIn, Courier>();

/** A socket with no handle, for a wire. As with a handle, it closes a turn after it is destroyed. */
export function connectingSocket(): Socket {
  const socket = new Socket();
  return Object.assign(socket, {
    connecting: true,
    destroy(error?: Error) {
      return Socket.prototype.destroy.call(socket.setTimeout(0), error);
    },
    _destroy(error: Error | null, done: (error: Error | null) => void) {
      done(error);
      onNextTurn(() => socket.emit('close', error !== null));
    },
  });
}

/**
 * Joins a socket that was never connected to a stand-in, in place of the network. Writes run at
 * once, and replies come by courier. Both bypass the stream's buffers, which cost more than most
 * commands.
 */
export class Wire implements LinkListener, Recipient {
  readonly #socket: Socket;
  readonly #standIn: StandIn;
  readonly #courier: Courier;
  readonly #writesOnOwnTurn: boolean;
  readonly #unread: Uint8Array[] = [];
  #closed = false;
  #deliveryDue = false;
  #deliveries = 0;
  #isWriting = false;

  /** `writesOnOwnTurn` is for a client that sends its commands from `setImmediate`. */
  constructor(socket: Socket, standIn: StandIn, writesOnOwnTurn: boolean) {
    this.#writesOnOwnTurn = writesOnOwnTurn;
    this.#socket = socket;
    this.#standIn = standIn;
    this.#courier = couriers.get(standIn) ?? new Courier();
    couriers.set(standIn, this.#courier);
  }

  /** On the next turn, connects the socket, or fails it with `ECONNREFUSED` if the stand-in is down. */
  open(): void {
    onNextTurn(() => this.#connect());
  }

  #connect(): void {
    const socket = this.#socket;
    if (socket.destroyed) return;
    let link: Link;
    try {
      link = this.#standIn.connect(this);
    } catch (error) {
      socket.destroy(error as Error);
      return;
    }
    const destroy = socket.destroy.bind(socket);
    Object.assign(socket, {
      connecting: false,
      write: (chunk: Uint8Array | string) => {
        this.#restartIdleTimer();
        this.#isWriting = true;
        link.write(chunk);
        this.#isWriting = false;
        return true;
      },
      cork() {},
      uncork() {},
      _read() {},
      end() {
        Object.assign(socket, { writable: false });
        link.close();
        return socket;
      },
      destroy(error?: Error) {
        link.close();
        return destroy(error);
      },
    });
    socket.unref();
    socket.emit('connect');
    socket.emit('secureConnect');
    if (socket.writableEnded) link.close();
  }

  onData(bytes: Uint8Array): void {
    this.#unread.push(bytes);
    this.#scheduleDelivery();
  }

  onClose(): void {
    this.#closed = true;
    this.#scheduleDelivery();
  }

  /** Emits what has arrived. The close, if there is one, follows in a round of its own. */
  deliver(): void {
    const socket = this.#socket;
    const unread = this.#unread;
    this.#deliveryDue = false;
    if (socket.destroyed) return;
    if (unread.length === 0) return void socket.destroy();

    const only = unread.length === 1 ? unread.pop() : undefined;
    const data = only
      ? Buffer.from(only.buffer, only.byteOffset, only.length)
      : Buffer.concat(unread.splice(0));
    if (this.#closed) this.#scheduleDelivery();
    this.#restartIdleTimer();
    socket.emit('data', data);
  }

  #scheduleDelivery(): void {
    if (this.#closed) this.#courier.holdForTurn();
    if (this.#deliveryDue) return;
    this.#deliveryDue = true;
    if (this.#deliveries++ < HANDSHAKE_ROUNDS) this.#courier.holdForTurn();
    this.#courier.add(this, this.#isWriting && this.#writesOnOwnTurn);
  }

  #restartIdleTimer(): void {
    const { timeout } = this.#socket;
    if (timeout) this.#socket.setTimeout(timeout);
  }
}
