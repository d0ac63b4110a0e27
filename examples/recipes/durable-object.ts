// One rate limit across all isolates of a Worker. A Durable Object loses its memory after about 10
// idle seconds, so this one stores the time of each grant and replays those times when it wakes.
// Bind `Quota` as `QUOTAS`, with SQLite storage. The `ManualClock` is for the replay, so it stays
// in production.
import { ManualClock, RateLimiter } from 'keyloft';

const RATE = { limit: 3, window: 3_600_000 };

// These are parts of DurableObjectStorage and DurableObjectNamespace.
interface Storage {
  kv: { get(key: string): number[] | undefined; put(key: string, value: number[]): void };
  setAlarm(time: number): Promise<void>;
  deleteAll(): Promise<void>;
}
interface Env {
  QUOTAS: { getByName(name: string): { fetch(url: string): Promise<Response> } };
}

export class Quota {
  readonly #storage: Storage;
  readonly #clock = new ManualClock();
  readonly #limiter = new RateLimiter({ ...RATE, clock: this.#clock });

  constructor({ storage }: { storage: Storage }) {
    this.#storage = storage;
    for (const time of this.#grants()) this.#takeAt(time);
  }

  async fetch(): Promise<Response> {
    const now = Date.now();
    const { allowed, retryAfter } = this.#takeAt(now);
    if (!allowed) {
      const headers = { 'Retry-After': String(Math.ceil(retryAfter / 1000)) };
      return new Response('Too many requests', { status: 429, headers });
    }
    this.#storage.kv.put('grants', [...this.#grants(), now]);
    await this.#storage.setAlarm(now + RATE.window);
    return new Response();
  }

  async alarm(): Promise<void> {
    if (this.#grants().length === 0) await this.#storage.deleteAll();
  }

  #grants(): number[] {
    const times = this.#storage.kv.get('grants') ?? [];
    return times.filter((time) => time + RATE.window > Date.now());
  }

  #takeAt(time: number) {
    this.#clock.set(time);
    return this.#limiter.take('');
  }
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const caller = request.headers.get('CF-Connecting-IP') ?? '';
    const verdict = await env.QUOTAS.getByName(caller).fetch('https://quota/');
    return verdict.ok ? new Response('Hello') : verdict;
  },
};
