// The flags that many of a server's commands share.

/** A client may send it at any time, but a script may not. */
export const DIRECT = 'noscript loading stale';

export const ADMIN = `admin ${DIRECT}`;

/** It starts or ends a connection's use, and so needs no password. */
export const HANDSHAKE = `${DIRECT} fast no_auth allow_busy`;

/** It prepares or abandons a transaction. */
export const PREPARES = `${DIRECT} fast allow_busy`;

export const SUBSCRIBES = `pubsub ${DIRECT}`;

export const RUNS_SCRIPT = 'noscript stale skip_monitor no_mandatory_keys';
