import { SUMMARY } from '../../core/inspectable.js';
import { formatAddress, type Address } from '../address.js';
import { PLACEMENT, StandIn, type Placement, type StandInOptions } from '../stand-in.js';

/** What a node does in its deployment. */
export type NodeRole = 'primary' | 'replica' | 'sentinel';

/** @internal What the public face of a node needs of the rest of it. */
export interface Post {
  readonly address: Address;
  readonly id: string;
  readonly role: NodeRole;
  readonly isUp: boolean;
  setUp(isUp: boolean): void;
}

/** One server of a `StandInCluster` or a `StandInSentinel`, with all the controls of a stand-in. */
export class StandInNode extends StandIn {
  readonly #post: Post;

  /** @internal */
  constructor(options: StandInOptions, placement: Placement, post: Post) {
    super({ ...options, [PLACEMENT]: placement } as StandInOptions);
    this.#post = post;
  }

  /** Where the other nodes say that it is. */
  get address(): Address {
    return this.#post.address;
  }

  /** The name that CLUSTER or SENTINEL gives it. */
  get id(): string {
    return this.#post.id;
  }

  /** What it is now. A failover changes that. */
  get role(): NodeRole {
    return this.#post.role;
  }

  /** Goes down as any stand-in does. If it is a primary, a replica that is up takes over at once. */
  override goDown(): void {
    super.goDown();
    this.#post.setUp(false);
  }

  /** Accepts connections again. A primary that has been replaced comes back as a replica. */
  override goUp(): void {
    super.goUp();
    this.#post.setUp(true);
  }

  /** @internal */
  override [SUMMARY](): object {
    return { address: formatAddress(this.address), role: this.role, down: !this.#post.isUp };
  }
}
