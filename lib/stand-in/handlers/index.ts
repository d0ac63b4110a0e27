import type { Handlers } from '../handler.js';
import { bitmapHandlers } from './bitmap.js';
import { bloomHandlers } from './bloom.js';
import { clientHandlers } from './client.js';
import { commandHandlers } from './command.js';
import { connectionHandlers } from './connection.js';
import { diagnosticHandlers } from './diagnostics.js';
import { expiryHandlers } from './expiry.js';
import { functionHandlers } from './function.js';
import { geoHandlers } from './geo.js';
import { hashHandlers } from './hash.js';
import { hashExpiryHandlers } from './hash-expiry.js';
import { hyperLogLogHandlers } from './hyperloglog.js';
import { keyHandlers } from './key.js';
import { listHandlers } from './list.js';
import { persistenceHandlers } from './persistence.js';
import { pubSubHandlers } from './pub-sub.js';
import { scriptingHandlers } from './scripting.js';
import { serverHandlers } from './server.js';
import { setHandlers } from './set.js';
import { sortHandlers } from './sort.js';
import { sortedSetHandlers } from './sorted-set.js';
import { sortedSetAlgebraHandlers } from './sorted-set-algebra.js';
import { sortedSetPopHandlers } from './sorted-set-pop.js';
import { sortedSetRangeHandlers } from './sorted-set-range.js';
import { streamHandlers } from './stream.js';
import { streamGroupHandlers } from './stream-group.js';
import { streamInfoHandlers } from './stream-info.js';
import { stringHandlers } from './string.js';
import { trackingHandlers } from './tracking.js';
import { transactionHandlers } from './transaction.js';

/** Every family of handlers. */
export function allHandlers(): Handlers[] {
  return [
    bitmapHandlers,
    bloomHandlers,
    clientHandlers,
    commandHandlers,
    connectionHandlers,
    diagnosticHandlers,
    expiryHandlers,
    functionHandlers,
    geoHandlers,
    hashHandlers,
    hashExpiryHandlers,
    hyperLogLogHandlers,
    keyHandlers,
    listHandlers,
    persistenceHandlers,
    pubSubHandlers,
    scriptingHandlers,
    serverHandlers,
    setHandlers,
    sortHandlers,
    sortedSetHandlers,
    sortedSetAlgebraHandlers,
    sortedSetPopHandlers,
    sortedSetRangeHandlers,
    streamHandlers,
    streamGroupHandlers,
    streamInfoHandlers,
    stringHandlers,
    trackingHandlers,
    transactionHandlers,
  ];
}
