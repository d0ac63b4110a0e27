// Holds a history to the consistency guarantee of docs/redis-tier.md. Times are readings of the
// system's monotonic clock, which all processes share. No rule depends on how long anything took.

/** What the origin gives, and what the caches hold. */
export interface Value {
  key: string;
  version: number;
  /** The request in whose async context it was loaded or set. */
  caller: string | undefined;
}

interface Call {
  request: string;
  cache: string;
  key: string;
  calledAt: number;
}

export interface Read extends Call {
  /** Whether its cache had neither a copy nor a read under way, and so had to ask Redis or load. */
  cold: boolean;
  value?: Value;
  error?: string;
}

/** A commit at the origin, and then the call that tells a cache of it. */
export interface Write extends Call {
  version: number;
  /** Unset if the promise rejected. */
  confirmedAt?: number;
}

export interface History {
  reads: Read[];
  writes: Write[];
  /** When every cache had recovered, and had been given ample time to hear of all earlier writes. */
  recoveries: number[];
}

export interface Violation {
  rule: string;
  read: Read;
}

export const now = () => Number(process.hrtime.bigint()) / 1e6;

/** The reads that break a rule, each with the first that it breaks. */
export function check({ reads, writes, recoveries }: History): Violation[] {
  const keyAskedBy = new Map([...reads, ...writes].map(({ request, key }) => [request, key]));
  const writesOf = new Map<string, Write[]>();
  for (const write of writes) {
    if (!writesOf.get(write.key)?.push(write)) writesOf.set(write.key, [write]);
  }

  function brokenRule({ cache, key, calledAt, cold, value }: Read): string | undefined {
    if (!value) return 'a read gives a value, whatever Redis does';
    if (value.key !== key) return "a read gives its own key's value";
    if (keyAskedBy.get(value.caller!) !== key) return 'a load runs in the context of its caller';

    const missed = (writesOf.get(key) ?? []).filter(({ version }) => version > value.version);
    if (missed.some((write) => write.cache === cache && write.calledAt < calledAt)) {
      return 'a process reads its own writes';
    }
    if (cold && missed.some(({ confirmedAt = Infinity }) => confirmedAt < calledAt)) {
      return 'Redis gives nobody a value whose invalidation it has confirmed';
    }
    const recoveredAt = recoveries.findLast((time) => time < calledAt) ?? -Infinity;
    if (missed.some((write) => write.calledAt < recoveredAt)) {
      return 'no old copy outlasts a recovery';
    }
  }

  return reads.flatMap((read) => {
    const rule = brokenRule(read);
    return rule ? [{ rule, read }] : [];
  });
}
