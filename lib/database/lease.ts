export type { Lease, LockOptions } from '../core/lease.js';
