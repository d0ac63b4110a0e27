import { abortable, throwIfAborted } from '../core/abort.js';
import { type Clock, wallTime } from '../core/clock.js';
import { check, checkOptions, hasMethod } from '../core/options.js';
import { parseMemorySize, Settings } from '../core/settings.js';
import { Flight, type Outcome } from './flight.js';
import { type CachedFetchOptions, cachedFetchRules } from './options.js';
import { addressOf, inBrowser, Query, type Resource, type Varying } from './query.js';
import { record } from './recording.js';
import { type Head, respond } from './responses.js';
import { Shelf } from './shelf.js';
import { headOf, Variant } from './variant.js';

/** The statuses that RFC 5861 counts as errors. */
const FAILURES = [500, 502, 503, 504];

/** How long a revalidation may take if no caller waits for it. */
const BACKGROUND_TIMEOUT = 30_000;

const ignore = (): void => {};

/**
 * An HTTP cache in front of a `fetch`. A call is answered from the shelf, or waits for a flight
 * that is likely to answer it, or starts one. A flight that has left the table goes on for those who
 * already wait, but nobody can join it and its answer is not stored. So no write is undone.
 */
export class HttpCache {
  readonly shelf: Shelf;
  readonly counts = { hits: 0, staleHits: 0, misses: 0, revalidations: 0, bypassed: 0 };
  /** The flights for each URL, the oldest first. */
  readonly #flights = new Map<string, Set<Flight>>();
  readonly #send: typeof fetch;
  readonly #shared: boolean;
  readonly #maxBodySize: number;
  readonly #maxWait: number;
  readonly #clock: Clock;
  readonly #onError: (error: unknown) => void;
  readonly #waitUntil: CachedFetchOptions['waitUntil'];

  constructor(options: CachedFetchOptions) {
    checkOptions(options, cachedFetchRules);
    check('maxMemory', options.maxMemory, cachedFetchRules.maxMemory);
    const maxMemory = parseMemorySize(options.maxMemory);
    const { clock, onError } = new Settings(options, 'allkeys-adaptive');
    this.shelf = new Shelf(maxMemory, options);
    // Browsers and Workers refuse a `fetch` that is called as another object's method.
    this.#send = (options.fetch ?? fetch).bind(globalThis);
    this.#shared = options.shared ?? true;
    this.#maxBodySize = Math.min(parseMemorySize(options.maxBodySize ?? maxMemory / 8), maxMemory);
    this.#maxWait = options.maxWait ?? 5000;
    this.#clock = clock;
    this.#onError = onError;
    this.#waitUntil = options.waitUntil;
  }

  async fetch(resource: Resource, init?: RequestInit): Promise<Response> {
    const query = new Query(resource, init);
    if (!query.isCacheable(this.#shared)) return this.#bypass(query);
    throwIfAborted(query.signal);
    const variants = this.shelf.urls.get(query.address.href);
    const stored = variants?.find((variant) => variant.matches(query));
    const now = this.#clock.now();
    const use = stored?.useFor(query, now);
    if (stored && use) {
      this.counts.hits++;
      if (use === 'stale') this.#refresh(query, stored);
      return stored.toResponse(now);
    }
    this.counts.misses++;
    if (query.mode === 'only-if-cached') throw new TypeError('No response is stored for the URL');
    if (query.directives.has('only-if-cached')) return new Response(null, { status: 504 });
    const mayShare = !query.insistsOnOrigin && variants?.length !== 0 && stored?.lifetime !== 0;
    return mayShare ? this.#share(query, variants?.[0].varying ?? []) : this.#lead(query);
  }

  /** Forgets a URL's responses, and those that are on their way. */
  delete(url: string): boolean {
    const held = Boolean(this.shelf.urls.peek(url)?.length);
    this.#flights.delete(url);
    this.shelf.urls.delete(url);
    return held;
  }

  clear(): void {
    this.#flights.clear();
    this.shelf.urls.clear();
  }

  async #bypass(query: Query): Promise<Response> {
    this.counts.bypassed++;
    let response: Response | undefined;
    try {
      return (response = await this.#send(query.resource, query.init));
    } finally {
      // A write that got no answer may still have been made.
      const wasRefused = response && response.status >= 400 && !response.redirected;
      if (query.isUnsafe && !wasRefused) this.#invalidate(query.address, response);
    }
  }

  #invalidate({ href, origin }: URL, response: Response | undefined): void {
    const named = ['location', 'content-location'].map((name) => response?.headers.get(name));
    for (const reference of [href, response?.url, ...named]) {
      if (!reference || !URL.canParse(reference, href)) continue;
      const address = addressOf(reference, href);
      if (address.origin === origin) this.delete(address.href);
    }
  }

  /** Waits for a flight that agrees with the query on `varying`, if there is one. */
  async #share(query: Query, varying: Varying, isLastTry = false): Promise<Response> {
    const flight = this.#joinable(query, varying);
    if (!flight) return this.#lead(query);
    const { variant, failed, thrown } = await flight.join(query.signal, this.#clock, this.#maxWait);
    const now = this.#clock.now();
    if (variant && (variant.lifetime > 0 || variant.useFor(query, now))) {
      if (variant.matches(query)) return variant.toResponse(now);
      if (!isLastTry) return this.#share(query, variant.varying, true);
    }
    const stale = failed && this.#inPlaceOfFailure(query);
    if (stale) return stale;
    if (!thrown) return this.#lead(query);
    // The failure may be down to a field of the leader's own.
    if (isLastTry || query.agreesWith(flight.query, 'all')) throw thrown.error;
    return this.#share(query, 'all', true);
  }

  #joinable(query: Query, varying: Varying): Flight | undefined {
    const since = this.#clock.now() - this.#maxWait;
    for (const flight of this.#flights.get(query.address.href) ?? []) {
      const isAlike =
        flight.query.redirect === query.redirect && query.agreesWith(flight.query, varying);
      if (isAlike && flight.askedAt > since) return flight;
    }
    return undefined;
  }

  #stored(query: Query): Variant | undefined {
    return this.shelf.urls.peek(query.address.href)?.find((variant) => variant.matches(query));
  }

  /** Looked up only now, so that a response that was invalidated meanwhile is never served. */
  #inPlaceOfFailure(query: Query): Response | undefined {
    const stored = this.#stored(query);
    const now = this.#clock.now();
    return stored?.coversFailure(query, now) ? stored.toResponse(now) : undefined;
  }

  /** Starts a flight, and gives its response to the caller. */
  async #lead(query: Query): Promise<Response> {
    const { signal } = query;
    throwIfAborted(signal);
    const flight = this.#open(query);
    let response: Response;
    try {
      response = await abortable(this.#fly(flight, signal), signal);
    } catch (error) {
      const stale = !signal?.aborted && this.#inPlaceOfFailure(query);
      if (!stale) throw error;
      this.#onError(error);
      return stale;
    }
    const stale = FAILURES.includes(response.status) && this.#inPlaceOfFailure(query);
    if (!stale) return response;
    this.#discard(query, response);
    return stale;
  }

  /** Revalidates in the background, unless that is being done. */
  #refresh(query: Query, { varying }: Variant): void {
    this.counts.staleHits++;
    if (this.#joinable(query, varying)) return;
    const flight = this.#open(query);
    const timeout = new AbortController();
    const expire = (): void => timeout.abort(new Error(`Revalidating ${nameOf(query)} timed out`));
    void flight.outcome.then(this.#clock.setTimer(expire, BACKGROUND_TIMEOUT));
    this.#fly(flight, timeout.signal)
      .then((response) => flight.outcome.then(() => this.#discard(query, response)))
      .catch(this.#onError);
  }

  /** Frees the connection of a response that no caller will see. */
  #discard(query: Query, { body, status }: Response): void {
    body?.cancel().catch(ignore);
    if (FAILURES.includes(status)) this.#onError(new Error(`${nameOf(query)} answered ${status}`));
  }

  #open(query: Query): Flight {
    const url = query.address.href;
    const flight: Flight = new Flight(query, this.#clock.now(), () => this.#close(flight, {}));
    this.#flights.set(url, (this.#flights.get(url) ?? new Set<Flight>()).add(flight));
    try {
      this.#waitUntil?.(flight.outcome.then(ignore));
    } catch (error) {
      this.#onError(error);
    }
    return flight;
  }

  /** Takes a flight to its end. `signal` is that of the party that gets the response. */
  #fly(flight: Flight, signal: AbortSignal | undefined): Promise<Response> {
    return flight.follow(signal, () => this.#exchange(flight, signal));
  }

  async #exchange(flight: Flight, signal: AbortSignal | undefined): Promise<Response> {
    const { query } = flight;
    try {
      const stored = query.mode === 'reload' ? undefined : this.#stored(query);
      const response = await this.#ask(flight, stored?.conditions);
      if (!stored || response.status !== 304) return this.#receive(flight, response, signal);
      const head = response.redirected ? undefined : stored.headAfter(headOf(response));
      if (head) return this.#confirm(flight, head, stored, response);
      return this.#receive(flight, await this.#ask(flight), signal);
    } catch (error) {
      this.#fail(flight, error);
      throw error;
    }
  }

  #ask({ query, signal }: Flight, conditions?: Record<string, string>): Promise<Response> {
    const headers = { ...query.fields, ...conditions } as Record<string, string>;
    const { cache: _mode, ...init } = query.init;
    if (inBrowser()) {
      // The browser's own cache would not say how old its copy is.
      const cache = query.mode === 'reload' ? 'reload' : 'no-cache';
      return this.#send(query.resource, { ...init, headers, signal, cache });
    }
    // Workers refuse most modes, so this says to the caches on the way what the mode would.
    if (query.insistsOnOrigin) headers['cache-control'] ??= 'no-cache';
    return this.#send(query.resource, { ...init, headers, signal });
  }

  /** The origin has answered 304, and `head` has its news. */
  #confirm(flight: Flight, head: Head, { body }: Variant, { headers }: Response): Response {
    const variant = this.#judge(flight, head);
    variant.body = body;
    this.counts.revalidations++;
    this.#land(flight, variant.isStorable ? variant : undefined);
    const response = variant.toResponse(this.#clock.now());
    response.headers.delete('set-cookie');
    for (const cookie of headers.getSetCookie()) response.headers.append('set-cookie', cookie);
    return response;
  }

  #receive(flight: Flight, response: Response, signal: AbortSignal | undefined): Response {
    const { body, status, redirected } = response;
    if (FAILURES.includes(status)) {
      this.#close(flight, { failed: true });
      return response;
    }
    const variant = this.#judge(flight, headOf(response));
    const isWanted = variant.isUseful || flight.query.mode === 'force-cache';
    const isTooLarge = Number(variant.head.fields['content-length']) > this.#maxBodySize;
    // A `fetch` that is not the standard one may give some other kind of body.
    const isStream = body === null || hasMethod(body, 'getReader');
    // `fetch` does not show the redirects that it followed, which may not be cacheable.
    if (redirected || !variant.isStorable || !isWanted || isTooLarge || !isStream) {
      this.#land(flight, undefined);
      return response;
    }
    if (!body || status === 204) {
      this.#land(flight, variant);
      return response;
    }
    const recording = record(body, this.#maxBodySize, signal, {
      recorded: (whole) => this.#land(flight, whole && Object.assign(variant, { body: whole })),
      failed: (error) => this.#fail(flight, error),
      cancelled: (reason) => flight.release(reason),
    });
    return respond(variant.head, recording);
  }

  #judge({ query, askedAt }: Flight, head: Head): Variant {
    const circumstances = { shared: this.#shared, askedAt, wallTime: wallTime(this.#clock) };
    return new Variant(query, { ...head, url: head.url || query.address.href }, circumstances);
  }

  /** Ends a flight with the origin's answer, which takes the place of any earlier one. */
  #land(flight: Flight, variant: Variant | undefined): void {
    const flights = this.#flights.get(flight.query.address.href);
    if (flights?.has(flight)) {
      for (const earlier of flights) {
        if (earlier === flight) break;
        if (earlier.query.agreesWith(flight.query, variant?.varying ?? 'all'))
          flights.delete(earlier);
      }
      this.shelf.replace(flight.query, variant);
    }
    this.#close(flight, { variant });
  }

  #fail(flight: Flight, error: unknown): void {
    this.#close(flight, { failed: true, thrown: { error } });
  }

  #close(flight: Flight, outcome: Outcome): void {
    const url = flight.query.address.href;
    const flights = this.#flights.get(url);
    if (flights?.delete(flight) && flights.size === 0) this.#flights.delete(url);
    flight.settle(outcome);
  }
}

/** The query string is left out of messages, since it may hold a secret. */
function nameOf({ address }: Query): string {
  return address.origin + address.pathname;
}
