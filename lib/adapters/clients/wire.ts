import { Buffer } from 'node:buffer';
import { Socket } from 'node:net';
import type { View } from '../../protocol/resp/writer.js';
import { formatAddress } from '../../stand-in/address.js';
import type { Address, Link, LinkListener } from '../../stand-in/index.js';
import { Courier, onNextTurn, type Recipient } from './courier.js';
import type { Destination, Route } from './route.js';

/** More round trips than any client needs to log in, become ready and subscribe again. */
const HANDSHAKE_ROUNDS = 8;

/** The nodes of a cluster share a courier, so that their messages keep their order too. */
const couriers = /* @__PURE__ */ new WeakMap<Destination, Courier>();

/** The class with which a `Buffer` makes views of itself. */
const BufferView = /* @__PURE__ */ Reflect.get(Buffer, Symbol.species) as new (
  ...parts: Parameters<View>
) => Buffer;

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

/** A refused connection as Node reports it, since applications read the message too. */
function refusal(address: Address, cause: unknown): Error {
  const { host, port, path } = address;
  return Object.assign(new Error(`connect ECONNREFUSED ${formatAddress(address)}`, { cause }), {
    code: 'ECONNREFUSED',
    syscall: 'connect',
    ...(path ? { address: path } : { address: host, port }),
  });
}

/**
 * Joins a socket that was never connected to a stand-in, in place of the network. Writes run at
 * once, and replies come by courier. Both bypass the stream's buffers, which cost more than most
 * commands.
 */
export class Wire implements LinkListener, Recipient {
  private readonly socket: Socket;
  private unread: Uint8Array[] | undefined;
  private link!: Link;
  private courier!: Courier;
  private closed = false;
  private deliveryDue = false;
  private deliveries = 0;

  constructor(socket: Socket) {
    this.socket = socket;
  }

  /** On the next turn, connects the socket, or fails it with `ECONNREFUSED` if no server is up. */
  open(route: Route, address: Address): void {
    onNextTurn(() => this.connect(route, address));
  }

  private connect(route: Route, address: Address): void {
    const socket = this.socket;
    if (socket.destroyed) return;
    let link: Link;
    try {
      const { server, destination } = route.reach(address);
      this.courier = couriers.get(destination) ?? new Courier();
      couriers.set(destination, this.courier);
      link = this.link = server.connect(this);
    } catch (error) {
      socket.destroy(
        Object(error).code === 'ECONNREFUSED' ? refusal(address, error) : (error as Error),
      );
      return;
    }
    const destroy = socket.destroy.bind(socket);
    Object.assign(socket, {
      connecting: false,
      write: this.write.bind(this),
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

  /** `Buffer.from` would make the same, but only after checks that take longer than the making. */
  viewOfReplies(this: void, buffer: ArrayBuffer, start: number, length: number): Buffer {
    return new BufferView(buffer, start, length);
  }

  /** @flatten */
  onData(bytes: Uint8Array): void {
    if (this.unread === undefined) this.unread = [bytes];
    else this.unread.push(bytes);
    this.scheduleDelivery();
  }

  onClose(): void {
    this.closed = true;
    this.scheduleDelivery();
  }

  /** Emits what has arrived. The close, if there is one, follows in a round of its own. @flatten */
  deliver(): void {
    const socket = this.socket;
    const unread = this.unread;
    this.deliveryDue = false;
    if (socket.destroyed) return;
    if (unread === undefined) return void socket.destroy();

    this.unread = undefined;
    const isWhole = unread.length === 1 && unread[0] instanceof Buffer;
    const data = isWhole ? unread[0] : Buffer.concat(unread);
    if (this.closed) this.scheduleDelivery();
    this.restartIdleTimer();
    socket.emit('data', data);
  }

  /** @flatten */
  private write(chunk: Uint8Array | string): boolean {
    this.restartIdleTimer();
    this.link.write(chunk);
    return true;
  }

  /** @inline */
  private scheduleDelivery(): void {
    if (this.closed) this.courier.holdForTurn();
    if (this.deliveryDue) return;
    this.deliveryDue = true;
    if (this.deliveries++ < HANDSHAKE_ROUNDS) this.courier.holdForTurn();
    this.courier.add(this);
  }

  /** @inline */
  private restartIdleTimer(): void {
    const socket = this.socket;
    if (socket.timeout) socket.setTimeout(socket.timeout);
  }
}
