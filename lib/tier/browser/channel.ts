import type { Invalidation } from '../../loading/tier.js';
import type { Notice } from './schema.js';

/** What one tab tells the others. Tabs may run different releases, so a field is never redefined. */
export interface Message {
  /** To apply to memory, and to storage unless that has been done. */
  readonly notice?: Notice;
  /** To apply to memory alone. */
  readonly invalidations?: readonly Invalidation[];
  /** Asks every tab which leases it holds. */
  readonly rollCall?: true;
  /** The answer, as ids. */
  readonly holding?: readonly string[];
}

/** The `BroadcastChannel` of the tabs that share a name. */
export class Channel {
  readonly #name: string;
  readonly #hear: (message: Message) => void;
  #port: BroadcastChannel | undefined;
  /** Set if the browser refuses channels, as Firefox does to a site that may store nothing. */
  #refusal: unknown;

  constructor(name: string, hear: (message: Message) => void) {
    this.#name = name;
    this.#hear = hear;
  }

  get isListening(): boolean {
    return this.#port !== undefined;
  }

  /** Throws if the browser has refused the channel. */
  check(): void {
    if (this.#refusal) throw this.#refusal;
  }

  listen(): void {
    const port = (this.#port ??= this.#open());
    port?.addEventListener('message', ({ data }) => this.#hear(Object(data) as Message));
    // A page that is rendered on a server must not keep the process alive.
    (port as { unref?(): void } | undefined)?.unref?.();
  }

  /** This works without listening too, for the writes that a page makes as it is put away. */
  post(message: Message): void {
    const port = this.#port ?? this.#open();
    port?.postMessage(message);
    if (port !== this.#port) port?.close();
  }

  close(): void {
    this.#port?.close();
    this.#port = undefined;
  }

  #open(): BroadcastChannel | undefined {
    try {
      return new BroadcastChannel(this.#name);
    } catch (error) {
      this.#refusal = error;
    }
  }
}
