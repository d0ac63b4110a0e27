export type { Entries, EntriesLike, Key, Many, OneOrMany, Value } from '../engine/arguments.js';
export type { ListEnd } from '../types/list/list.js';
export type { HexpireResult, HgetexOptions, HsetexOptions } from '../types/hash/expiry-commands.js';
export type { HashEntry, HscanOptions } from '../types/hash/commands.js';
export type { LposOptions, PoppedElement, PoppedElements } from '../types/list/commands.js';
export type { IntercardOptions, Page, PopOptions } from '../types/shared/counts.js';
export type { Coordinates } from '../types/geo/geohash.js';
export type { GeoQuery, GeoQueryOptions } from '../types/geo/search.js';
export type { GeoUnit } from '../types/geo/units.js';
export type {
  GeoaddOptions,
  GeoDetails,
  GeoMember,
  GeoResult,
  GeoStoreQuery,
} from '../types/geo/commands.js';
export type {
  MemberOf,
  ScoredMember,
  WithScoresOption,
  ZaddOptions,
} from '../types/sorted-set/commands/scored-members.js';
export type { CombineOptions } from '../types/sorted-set/commands/algebra.js';
export type { LexBound, ScoreBound } from '../types/sorted-set/commands/bounds.js';
export type { PoppedMember, PoppedMembers, ScoreEnd } from '../types/sorted-set/commands/pop.js';
export type { ZrangeOptions, ZrangestoreOptions } from '../types/sorted-set/commands/range.js';
export type { RankOf, ZaddOneOptions, ZrankOptions } from '../types/sorted-set/commands/members.js';
export type { Overflow } from '../types/bitmap/bitfield.js';
export type { BitOperation } from '../types/bitmap/bitmap.js';
export type { Bitfield, BitfieldOperation, BitRangeOptions } from '../types/bitmap/commands.js';
export type {
  BfInsertOptions,
  BfReserveOptions,
  BloomChunk,
  BloomInfo,
} from '../types/bloom/commands.js';
export type { JsonArrindexOptions } from '../types/json/commands/arrays.js';
export type { ByPath, JsonPathText } from '../types/json/commands/matches.js';
export type { JsonNumberOf } from '../types/json/commands/scalars.js';
export type { JsonEntry, JsonSetOptions } from '../types/json/commands/writes.js';
export type { JsonTypeName } from '../types/json/node.js';
export type { JsonLike, JsonValue } from '../types/json/values.js';
export type { FtReducer } from '../types/search/aggregation/reducers.js';
export type {
  FtCondition,
  FtConditions,
  FtRange,
  FtVector,
} from '../types/search/commands/conditions.js';
export type { FtInfo } from '../types/search/commands/indexes.js';
export type {
  FtAggregateOptions,
  FtDocument,
  FtNearest,
  FtQueryOptions,
  FtSearchOptions,
  FtSearchResult,
} from '../types/search/commands/queries.js';
export type { FtStep } from '../types/search/commands/steps.js';
export type {
  FtCreateOptions,
  FtDefinition,
  FtField,
  FtFieldOptions,
  FtNumberField,
  FtSchema,
  FtTagField,
  FtTextField,
  FtVectorField,
} from '../types/search/indexing/schema.js';
export type { FtValue } from '../types/search/query/cells.js';
export type {
  EntryId,
  StreamEntry,
  StreamEntryOptions,
} from '../types/stream/commands/arguments.js';
export type {
  AutoclaimResult,
  XautoclaimOptions,
  XclaimOptions,
} from '../types/stream/commands/claim.js';
export type {
  PendingEntry,
  PendingSummary,
  XgroupCreateOptions,
  XgroupSetidOptions,
  XpendingOptions,
} from '../types/stream/commands/group.js';
export type {
  ConsumerInfo,
  FullGroupInfo,
  FullStreamInfo,
  GroupInfo,
  StreamInfo,
  XinfoStreamOptions,
} from '../types/stream/commands/info.js';
export type {
  StreamBatch,
  StreamPositions,
  Redelivery,
  XreadgroupOptions,
  XreadOptions,
} from '../types/stream/commands/read.js';
export type {
  XaddOptions,
  XrangeOptions,
  XsetidOptions,
  XtrimOptions,
} from '../types/stream/commands/entries.js';
export { Database } from './database.js';
export { DurableDatabase } from './durable/durable-database.js';
export type { JournalFile, JournalStore } from '../persistence/journal/storage.js';
export type { DatabaseStats } from '../engine/host.js';
export type { DefaultMode, IntegerOf, Mode, StringOf } from '../engine/family.js';
export type { DatabaseOptions, DatabaseSettings } from '../engine/options.js';
export type { ScanOptions } from '../types/shared/scan.js';
export type { TypeName } from '../engine/stored.js';
export type { BlockOptions } from '../core/blocking.js';
export type { RateDecision } from '../core/rate-limiter.js';
export type { RestoreOptions } from '../types/key/dump-commands.js';
export type { RdbOptions } from '../persistence/rdb/versions.js';
export type { SnapshotOptions } from './snapshot.js';
export type { KeyScanOptions } from '../types/key/commands.js';
export type { LcsMatch, LcsMatches, LcsOptions } from '../types/string/lcs-commands.js';
export type { MessageListener } from './commands/pub-sub.js';
export type { SortOptions } from '../types/key/sort-commands.js';
export type { GetexOptions, SetOptions } from '../types/string/commands.js';
export type { MsetexOptions } from '../types/conditional/commands.js';
export type { ValueCondition } from '../types/string/conditions.js';
export type { ReferenceOptions, XdelexResult } from '../types/stream/commands/references.js';
export type { ZscanOptions } from '../types/sorted-set/commands/members.js';
export type { Watch } from './commands/watch.js';
export type { ExpireOptions, LifetimeOptions } from '../types/shared/lifetime.js';
export { RateLimiter, type RateLimiterOptions } from './limiter.js';
export type { Lease, LockOptions } from '../core/lease.js';
export type { LockedWork, RenewedLease } from '../core/renewal.js';
export { Lock } from './lock.js';
export type { Message, MessageStream, SubscribeOptions, Subscription } from './subscription.js';
