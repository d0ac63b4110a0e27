import { check, oneOf } from '../core/options.js';
import { type Directives, directivesOf, type Fields, fieldsOf } from './directives.js';

/** The first argument of `fetch`. */
export type Resource = string | URL | Request;

/** The fields with which a request stays out of a shared cache. */
const CREDENTIALS = ['authorization', 'cookie', 'proxy-authorization'];

/**
 * Fields that say who is asking, or of whom, such as `X-Api-Key` and `X-Tenant-Id`. An origin often
 * forgets to name them in `Vary`, and never names `Host`.
 */
const IDENTIFYING =
  /account|auth|cookie|credential|host|jwt|key|password|secret|session|signature|tenant|token|user(?!-agent)/;

/** With these, the caller wants an answer other than the whole response. */
const CONDITIONS = /^(if-|range$)/;

/** Any other option, such as a dispatcher with a client certificate, may change the answer. */
const UNDERSTOOD = new Set([
  'cache',
  'credentials',
  'headers',
  'keepalive',
  'method',
  'mode',
  'priority',
  'redirect',
  'signal',
]);

const cacheMode = oneOf([
  'default',
  'no-store',
  'reload',
  'no-cache',
  'force-cache',
  'only-if-cached',
]);

/** Whether `fetch` is a browser's, which has cookies and an HTTP cache of its own. */
export function inBrowser(): boolean {
  return globalThis.location !== undefined;
}

/** The form of a URL under which its responses are stored. */
export function addressOf(resource: Resource, base?: string): URL {
  const url = new URL(
    isRequest(resource) ? resource.url : resource,
    base ?? globalThis.document?.baseURI ?? globalThis.location?.href,
  );
  if (url.href.includes('#')) url.hash = '';
  return url;
}

/** It may be of another realm, or of another implementation of `fetch`. */
function isRequest(resource: Resource): resource is Request {
  return typeof resource === 'object' && 'url' in resource;
}

/** `fetch` also reads options that are inherited, as when a `Request` is given in their place. */
function copyOf(init: RequestInit): RequestInit {
  const copy: Record<string, unknown> = {};
  const take = (name: string): void => {
    const value = init[name as keyof RequestInit];
    if (value !== undefined) copy[name] = value;
  };
  for (const name in init) take(name);
  if (Object.getPrototypeOf(init) !== Object.prototype) [...UNDERSTOOD, 'body'].forEach(take);
  return copy;
}

/** The arguments of one call of `fetch`, as a cache sees them. Making one leaves any body unread. */
export class Query {
  readonly resource: Resource;
  readonly init: RequestInit;
  readonly address: URL;
  readonly method: string;
  readonly fields: Fields;
  readonly directives: Directives;
  readonly mode: RequestCache;
  readonly redirect: RequestRedirect;
  readonly signal: AbortSignal | undefined;
  /** Says who is asking. Only queries that agree on it share a response, whatever `Vary` says. */
  readonly identity: string;
  readonly #request: Request | undefined;

  constructor(resource: Resource, init: RequestInit | undefined) {
    const request = (this.#request = isRequest(resource) ? resource : undefined);
    this.init = init = init ? copyOf(init) : {};
    this.address = addressOf(resource);
    // The caller may change a `URL` while this waits.
    this.resource = request ?? this.address.href;
    this.method = (init.method ?? request?.method ?? 'GET').toUpperCase();
    // An iterator of headers can be read only once.
    if (init.headers !== undefined) init.headers = new Headers(init.headers);
    this.fields = fieldsOf(init.headers ?? request?.headers);
    this.directives = directivesOf(this.fields);
    this.mode = init.cache ?? request?.cache ?? 'default';
    check('cache', this.mode, cacheMode);
    this.redirect = init.redirect ?? request?.redirect ?? 'follow';
    this.signal = (init.signal === undefined ? request?.signal : init.signal) ?? undefined;
    let identity = this.#hasImplicitCredentials() ? 'implicit\n' : '';
    for (const name in this.fields) {
      if (IDENTIFYING.test(name)) identity += `${name}:${this.fields[name]}\n`;
    }
    this.identity = identity;
  }

  /** Whether it may change what the origin holds. */
  get isUnsafe(): boolean {
    return !['GET', 'HEAD', 'OPTIONS', 'TRACE'].includes(this.method);
  }

  /** Whether it takes no response that the origin has not confirmed since it was made. */
  get insistsOnOrigin(): boolean {
    return this.mode === 'reload' || this.mode === 'no-cache' || this.directives.has('no-cache');
  }

  /** Whether a cache may answer it, and keep its answer. */
  isCacheable(shared: boolean): boolean {
    const { address, fields, init } = this;
    if (this.method !== 'GET' || this.mode === 'no-store' || this.directives.has('no-store')) {
      return false;
    }
    if (!/^https?:$/.test(address.protocol) || address.username || address.password) return false;
    if (this.#request?.integrity || !this.#isReadable()) return false;
    for (const name in fields) if (CONDITIONS.test(name)) return false;
    for (const name in init) {
      if (!UNDERSTOOD.has(name) && (init[name as keyof RequestInit] ?? '') !== '') return false;
    }
    return (
      !shared || !(CREDENTIALS.some((name) => name in fields) || this.#hasImplicitCredentials())
    );
  }

  /** Whether the two agree on these fields, or with `'all'`, on every field. */
  agreesWith({ identity, fields }: Pick<Query, 'identity' | 'fields'>, on: Varying): boolean {
    const names = on === 'all' ? Object.keys({ ...fields, ...this.fields }) : on;
    return identity === this.identity && names.every((name) => fields[name] === this.fields[name]);
  }

  /** A browser hides or refuses another origin's response, unless the mode is `cors`. */
  #isReadable(): boolean {
    const mode = this.init.mode ?? this.#request?.mode ?? 'cors';
    return mode === 'cors' || !inBrowser() || this.address.origin === location.origin;
  }

  /** Whether the runtime may add cookies or a login that no script can see. */
  #hasImplicitCredentials(): boolean {
    const credentials = this.init.credentials ?? this.#request?.credentials;
    if (credentials === 'include' || credentials === 'omit') return credentials === 'include';
    if (!inBrowser()) return globalThis.navigator?.product === 'ReactNative';
    // An extension's requests count as being of the same origin as any host that it may reach.
    return this.address.origin === location.origin || !location.origin.startsWith('http');
  }
}

/** The request fields on which a response depends. */
export type Varying = readonly string[] | 'all';
