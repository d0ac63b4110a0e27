import CachePolicy from 'http-cache-semantics';
import { directivesOf, type Fields, fieldsOf, spanOf, toMilliseconds } from './directives.js';
import { inBrowser, type Query, type Varying } from './query.js';
import { type Head, respond } from './responses.js';

/** Fields about one connection, which are not stored. `Connection` may name more. */
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/;

/** The codings that every runtime's `fetch` undoes, though it leaves their fields in place. */
const DECODED = /^(gzip|br)$/i;

/** The objects of a variant, and those of each field. */
const VARIANT_BYTES = 600;
const FIELD_BYTES = 80;

/** The head of a response, with only the fields that are true of the body that `fetch` gives. */
export function headOf({ status, statusText, headers, url, type }: Response): Head {
  const fields = fieldsOf(headers);
  const named = namesIn(fields.connection);
  for (const name in fields) if (HOP_BY_HOP.test(name) || named.includes(name)) delete fields[name];
  if (DECODED.test(fields['content-encoding'] ?? '')) {
    delete fields['content-encoding'];
    delete fields['content-length'];
  }
  return { status, statusText, fields, url, type };
}

function namesIn(list = ''): string[] {
  return list.toLowerCase().match(/[^\s,]+/g) ?? [];
}

/** When a response was asked for, and by what kind of cache. */
export interface Circumstances {
  readonly shared: boolean;
  /** By the cache's clock. Age counts from here, so that a slow answer gains no life. */
  readonly askedAt: number;
  /** The time since the epoch, for a response that has no `Date`. */
  readonly wallTime: number;
}

/**
 * One of the responses for a URL, and the rules of RFC 9111 and RFC 5861 for using it. Whether it
 * may be stored and how long it is fresh come from http-cache-semantics, once. A hit then only
 * compares numbers.
 */
export class Variant {
  readonly head: Head;
  /** Set once all of it has arrived. */
  body: Uint8Array<ArrayBuffer> | null = null;
  readonly varying: Varying;
  readonly isStorable: boolean;
  /** For how long it is fresh. */
  readonly lifetime: number;
  /** What is kept of the query that it answered. */
  readonly #asker: Pick<Query, 'identity' | 'fields'>;
  readonly #bornAt: number;
  readonly #mayBeStale: boolean;
  readonly #whileRevalidating: number;
  readonly #ifError: number;

  constructor(query: Query, head: Head, { shared, askedAt, wallTime }: Circumstances) {
    const { fields, status } = head;
    const directives = directivesOf(fields);
    // The library reads directives only in lower case, and knows no quoted commas.
    const control = [...directives].map(([name, it]) =>
      /^\d+$/.test(it) ? `${name}=${it}` : name,
    );
    const headers = { date: new Date(wallTime).toUTCString(), ...fields };
    const policy = new CachePolicy(
      { headers: {} },
      { status, headers: { ...headers, 'cache-control': control.join() } },
      { shared, immutableMinTimeToLive: 0 },
    );
    const varying = namesIn(fields.vary);
    this.head = head;
    // A browser hides the `Vary` of another origin.
    this.varying = head.type === 'cors' && inBrowser() ? 'all' : varying;
    this.isStorable =
      policy.storable() &&
      !(status >= 300 && status < 400) &&
      !varying.includes('*') &&
      !('set-cookie' in fields) &&
      !/^text\/event-stream/i.test(fields['content-type'] ?? '');
    this.lifetime = 1000 * policy.maxAge();
    this.#asker = { identity: query.identity, fields: pick(query.fields, this.varying) };
    this.#bornAt = askedAt - toMilliseconds(fields.age);
    this.#mayBeStale = !(
      directives.has('no-cache') ||
      directives.has('must-revalidate') ||
      (shared && directives.has('proxy-revalidate'))
    );
    this.#whileRevalidating = spanOf(directives, 'stale-while-revalidate') ?? 0;
    this.#ifError = spanOf(directives, 'stale-if-error') ?? 0;
  }

  /** Whether a later query could gain by it. */
  get isUseful(): boolean {
    const window = this.lifetime + this.#whileRevalidating + this.#ifError;
    return window > 0 || Object.keys(this.conditions).length > 0;
  }

  /** The fields that ask the origin whether it has changed. */
  get conditions(): Record<string, string> {
    const { etag, 'last-modified': modified } = this.head.fields;
    // They would need a preflight that the origin may refuse. The browser adds its own.
    if (this.varying === 'all') return {};
    return {
      ...(etag && { 'if-none-match': etag }),
      ...(modified && { 'if-modified-since': modified }),
    };
  }

  /** An estimate of the memory that it holds. */
  get bytes(): number {
    const fields = [this.head.fields, this.#asker.fields].flatMap((it) => Object.entries(it));
    return fields.reduce(
      (sum, [name, value = '']) => sum + FIELD_BYTES + name.length + value.length,
      VARIANT_BYTES + this.head.url.length + this.#asker.identity.length + (this.body?.length ?? 0),
    );
  }

  matches(query: Query): boolean {
    return query.agreesWith(this.#asker, this.varying);
  }

  /** Whether it answers the query as it is, or while it is revalidated, or not at all. */
  useFor(query: Query, now: number): 'fresh' | 'stale' | undefined {
    const { mode, directives } = query;
    if (mode === 'force-cache' || mode === 'only-if-cached') return 'fresh';
    const age = now - this.#bornAt;
    if (query.insistsOnOrigin || age >= (spanOf(directives, 'max-age') ?? Infinity))
      return undefined;
    const overdue = age - this.lifetime;
    if (overdue + (spanOf(directives, 'min-fresh') ?? 0) < 0) return 'fresh';
    if (!this.#mayBeStale || directives.has('min-fresh')) return undefined;
    if (overdue < this.#whileRevalidating) return 'stale';
    const allowed = directives.get('max-stale') === '' ? Infinity : spanOf(directives, 'max-stale');
    return overdue < (allowed ?? 0) ? 'fresh' : undefined;
  }

  /** Whether it may answer the query in place of an origin that has failed. */
  coversFailure(query: Query, now: number): boolean {
    const allowed = spanOf(query.directives, 'stale-if-error') ?? this.#ifError;
    const overdue = now - this.#bornAt - this.lifetime;
    return this.#mayBeStale && !query.insistsOnOrigin && overdue < allowed;
  }

  /** Its head as a 304 updates it, or `undefined` if that is about another response. */
  headAfter({ fields: news }: Head): Head | undefined {
    const { age: _age, date: _date, ...old } = this.head.fields;
    const [was, is] = [old.etag, news.etag].map((etag) => etag?.replace(/^W\//, ''));
    if (was && is && was !== is) return undefined;
    const { 'content-length': _length, 'content-encoding': _coding, ...updates } = news;
    return { ...this.head, fields: { ...old, ...updates } };
  }

  /** A response with a copy of the body. */
  toResponse(now: number): Response {
    const response = respond(this.head, this.body);
    response.headers.set('age', String(Math.floor((now - this.#bornAt) / 1000)));
    return response;
  }
}

function pick(fields: Fields, names: Varying): Fields {
  if (names === 'all') return fields;
  const picked = fieldsOf(undefined);
  for (const name of names) if (name in fields) picked[name] = fields[name]!;
  return picked;
}
