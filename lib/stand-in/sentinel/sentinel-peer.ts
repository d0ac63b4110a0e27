import { pubSubOf } from '../../engine/audience/pub-sub.js';
import type { Address } from '../address.js';
import { Peer } from '../deployment/peer.js';
import type { Revision } from '../handlers/index.js';
import type { Scheduler } from '../server/scheduler.js';
import { createEngine } from '../server/server.js';
import type { StandInOptions } from '../stand-in.js';
import type { WatchedSet } from './watch.js';

/** One sentinel. */
export class SentinelPeer extends Peer {
  readonly mode = 'sentinel';
  readonly role = 'sentinel';
  readonly watch: WatchedSet;

  constructor(
    watch: WatchedSet,
    address: Address,
    options: StandInOptions,
    scheduler: Scheduler,
    revise: Revision,
  ) {
    const engine = createEngine({ clock: options.clock, onError: options.onError });
    super(address, options, { engine, scheduler, pubSub: pubSubOf(engine), revise });
    this.watch = watch;
    watch.sentinels.push(this);
  }

  protected healthChanged(): void {
    this.watch.healthChanged(this);
  }
}
