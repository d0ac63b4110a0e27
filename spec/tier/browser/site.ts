// A site's storage, channels and locks, in one process. Each cache that it opens stands for a tab.
import * as fake from 'fake-indexeddb';
import { afterEach, beforeEach, vi } from 'vitest';
import { browserTier, type BrowserTierOptions } from 'keyloft/browser-tier';
import { type LoadingCacheOptions, TieredCache } from 'keyloft';
import type { KeyloftError } from '../../../lib/core/error.js';

export const DATABASE = 'keyloft-tier:test';

const channels = new Set<Channel>();
const caches: { close(): void }[] = [];
let opening: Page;

/** What belongs to one tab. */
class Page extends EventTarget {
  /** While this is set, messages to the tab wait in it. */
  unheard: (() => void)[] | undefined;
}

class Channel extends EventTarget {
  readonly page = opening;

  constructor(readonly name: string) {
    super();
    channels.add(this);
  }

  postMessage(message: unknown) {
    for (const other of channels) {
      if (other === this || other.name !== this.name) continue;
      const event = new MessageEvent('message', { data: structuredClone(message) });
      const deliver = () => channels.has(other) && other.dispatchEvent(event);
      if (other.page.unheard) other.page.unheard.push(deliver);
      else setImmediate(deliver);
    }
  }

  close() {
    channels.delete(this);
  }
}

class Locks {
  /** The first of each queue has the lock. */
  readonly queues = new Map<string, (() => void)[]>();

  request(name: string, options: LockOptions, hold: (lock: object | null) => unknown) {
    const queue = this.queues.get(name) ?? [];
    if (options.ifAvailable && queue.length > 0) return Promise.resolve(null).then(hold);
    this.queues.set(name, queue);
    return new Promise((resolve, reject) => {
      const leave = () => {
        const place = queue.indexOf(grant);
        if (place >= 0) queue.splice(place, 1);
        if (place === 0) queue[0]?.();
      };
      const grant = () => void Promise.resolve({}).then(hold).then(resolve).finally(leave);
      options.signal?.addEventListener('abort', () => {
        if (queue.indexOf(grant) < 1) return;
        leave();
        reject(options.signal!.reason);
      });
      queue[options.steal ? 0 : queue.length] = grant;
      if (queue[0] === grant) grant();
    });
  }
}

export function useSite() {
  beforeEach(() => {
    vi.stubGlobal('indexedDB', new fake.IDBFactory());
    vi.stubGlobal('IDBKeyRange', fake.IDBKeyRange);
    vi.stubGlobal('BroadcastChannel', Channel);
    vi.stubGlobal('navigator', { locks: new Locks() });
  });
  afterEach(async () => {
    for (const cache of caches.splice(0)) cache.close();
    await pause();
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
  });
}

type Options = Partial<Omit<LoadingCacheOptions<unknown, unknown>, 'tier'>>;

export function openTab(options: Options = {}, tierOptions: Partial<BrowserTierOptions> = {}) {
  const page = (opening = new Page());
  vi.stubGlobal('addEventListener', page.addEventListener.bind(page));
  const errors: KeyloftError[] = [];
  const tier = browserTier({ name: 'test', deadline: 30_000, lease: 30_000, ...tierOptions });
  const onError = (error: unknown) => void errors.push(error as KeyloftError);
  const cache = new TieredCache<unknown, unknown>({ maxEntries: 1000, onError, ...options, tier });
  caches.push(cache);
  return Object.assign(cache, {
    tier,
    errors,
    codes: () => errors.map(({ code }) => code),
    emit(type: string) {
      opening = page;
      page.dispatchEvent(Object.assign(new Event(type), { persisted: true }));
    },
    /** Holds messages back, as for a tab that is frozen with no event. Gives what delivers them. */
    deafen() {
      const unheard: (() => void)[] = (page.unheard = []);
      return () => {
        page.unheard = undefined;
        for (const deliver of unheard) deliver();
      };
    },
  });
}

/** A loader that answers when it is told to. */
export function slowLoader() {
  let finish!: (value: unknown) => void;
  let onCall!: () => void;
  const result = new Promise((resolve) => (finish = resolve));
  const called = new Promise<void>((resolve) => (onCall = resolve));
  const load = () => {
    onCall();
    return result;
  };
  return { load, called, finish };
}

/** Lets messages and transactions run. It counts turns, so a busy machine makes no difference. */
export async function pause() {
  for (let turn = 0; turn < 200; turn++) await new Promise(setImmediate);
}

/** What a newly opened tab finds, with no loader. */
export async function stored(key: unknown, options?: Options) {
  await pause();
  const tab = openTab(options);
  const value: unknown = await tab.get(key);
  tab.close();
  return value;
}

/** Makes the writes that `refuses` picks fail, as they do when the site has used up its quota. */
export function fillUp(refuses: (store: string) => boolean = () => true) {
  const spies = (['put', 'add'] as const).map((method) => {
    const write = fake.IDBObjectStore.prototype[method];
    return vi.spyOn(fake.IDBObjectStore.prototype, method).mockImplementation(function (
      this: IDBObjectStore,
      ...args
    ) {
      if (refuses(this.name)) throw new DOMException('No room', 'QuotaExceededError');
      return write.apply(this, args);
    });
  });
  return () => spies.forEach((spy) => spy.mockRestore());
}
