export type { Entries, Key, Many, OneOrMany, Value } from './arguments.js';
export type { ListEnd } from '../structures/list.js';
export type { HexpireResult, HgetexOptions, HsetexOptions } from './commands/hash-expiry.js';
export type { HashEntry, HscanOptions } from './commands/hash.js';
export type { LposOptions, PoppedElement, PoppedElements } from './commands/list.js';
export type { IntercardOptions, Page, PopOptions } from './counts.js';
export type { Coordinates } from '../structures/geohash.js';
export type { GeoQuery, GeoQueryOptions, GeoUnit } from './commands/geo-search.js';
export type {
  GeoaddOptions,
  GeoDetails,
  GeoMember,
  GeoResult,
  GeoStoreQuery,
} from './commands/geo.js';
export type {
  MemberOf,
  ScoredMember,
  WithScoresOption,
  ZaddOptions,
} from './commands/scored-members.js';
export type { CombineOptions } from './commands/sorted-set-algebra.js';
export type { LexBound, ScoreBound } from './commands/sorted-set-bounds.js';
export type { PoppedMember, PoppedMembers, ScoreEnd } from './commands/sorted-set-pop.js';
export type { ZrangeOptions, ZrangestoreOptions } from './commands/sorted-set-range.js';
export type { RankOf, ZaddOneOptions, ZrankOptions } from './commands/sorted-set.js';
export type { Overflow } from '../structures/bitfield.js';
export type { BitOperation } from '../structures/bitmap.js';
export type { Bitfield, BitfieldOperation, BitRangeOptions } from './commands/bitmap.js';
export type { BfInsertOptions, BfReserveOptions, BloomChunk, BloomInfo } from './commands/bloom.js';
export type { EntryId, StreamEntry, StreamEntryOptions } from './commands/stream-arguments.js';
export type { AutoclaimResult, XautoclaimOptions, XclaimOptions } from './commands/stream-claim.js';
export type {
  PendingEntry,
  PendingSummary,
  XgroupCreateOptions,
  XgroupSetidOptions,
  XpendingOptions,
} from './commands/stream-group.js';
export type {
  ConsumerInfo,
  FullGroupInfo,
  FullStreamInfo,
  GroupInfo,
  StreamInfo,
  XinfoStreamOptions,
} from './commands/stream-info.js';
export type {
  StreamBatch,
  StreamPositions,
  XreadgroupOptions,
  XreadOptions,
} from './commands/stream-read.js';
export type { XaddOptions, XrangeOptions, XsetidOptions, XtrimOptions } from './commands/stream.js';
export { Database } from './database.js';
export { DurableDatabase } from './durable/durable-database.js';
export type { JournalFile, JournalStore } from '../persistence/journal/storage.js';
export type { DatabaseStats } from './engine.js';
export type { DefaultMode, IntegerOf, Mode, StringOf } from './family.js';
export type { DatabaseOptions, DatabaseSettings } from './options.js';
export type { ScanOptions } from './scan.js';
export type { TypeName } from './stored.js';
export type { BlockOptions } from './waiters.js';
export type { RateDecision } from '../core/rate-limiter.js';
export type { RestoreOptions } from './commands/dump.js';
export type { SnapshotOptions } from './snapshot.js';
export type { KeyScanOptions } from './commands/key.js';
export type { LcsMatch, LcsMatches, LcsOptions } from './commands/lcs.js';
export type { MessageListener } from './commands/pub-sub.js';
export type { SortOptions } from './commands/sort.js';
export type { GetexOptions, SetOptions } from './commands/string.js';
export type { Watch } from './commands/transaction.js';
export type { ExpireOptions, LifetimeOptions } from './lifetime.js';
export { RateLimiter, type RateLimiterOptions } from './limiter.js';
export type { Lease, LockOptions } from './lease.js';
export { Lock } from './lock.js';
export type { Message, MessageStream, SubscribeOptions, Subscription } from './subscription.js';
