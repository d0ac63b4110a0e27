// The real framework is in spec/runtimes/next.spec.ts. These are the races that it can't be made to show.
import { Cache, LoadingCache } from 'keyloft';
import { createIoredis } from 'keyloft/ioredis';
import { createCacheHandler, createUseCacheHandler, type UseCacheEntry } from 'keyloft/next';
import { redisTier } from 'keyloft/redis-tier';
import { StandIn } from 'keyloft/stand-in';
import { describe, expect, it, onTestFinished, vi } from 'vitest';

const now = () => performance.timeOrigin + performance.now();
const until = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

function entryOf(text: string, more: Partial<UseCacheEntry> = {}): UseCacheEntry {
  const times = { timestamp: now(), stale: 300, revalidate: 900, expire: 9000 };
  return { value: new Response(text).body!, tags: ['posts'], ...times, ...more };
}

function instance(redis = new StandIn()) {
  const client = createIoredis(redis);
  const onError = vi.fn();
  const tier = redisTier(client, { name: 'next', deadline: 20_000 });
  const cache = new LoadingCache({ maxMemory: '4mb', tier, onError });
  onTestFinished(() => {
    cache.close();
    client.disconnect();
  });
  const functions = createUseCacheHandler(cache);
  const Pages = createCacheHandler(cache);
  return {
    redis,
    client,
    onError,
    cache,
    tier,
    functions,
    Pages,
    ready: () => until(() => expect(tier.stats().connected).toBe(true)),
    async read(softTags: string[] = []) {
      const entry = await functions.get('key', softTags);
      return (
        entry && `${await new Response(entry.value).text()}${entry.revalidate < 0 ? ', stale' : ''}`
      );
    },
    async write(text: string, more?: Partial<UseCacheEntry>) {
      await functions.get('key', []);
      await functions.set('key', Promise.resolve(entryOf(text, more)));
    },
  };
}

async function pair() {
  const here = instance();
  const there = instance(here.redis);
  await Promise.all([here.ready(), there.ready()]);
  return [here, there];
}

describe("'use cache'", () => {
  it('shares entries and their revalidation', async () => {
    const [here, there] = await pair();
    await here.write('a');
    await here.functions.updateTags(['others']);
    expect([await there.read(), await there.read()]).toEqual(['a', 'a']);
    await here.functions.updateTags(['posts'], { expire: 60 });
    await until(async () => expect(await there.read()).toBe('a, stale'));
    await there.write('b');
    await until(async () => expect(await here.read()).toBe('b'));
    await there.functions.updateTags(['posts']);
    await there.functions.updateTags(['posts'], { expire: 60 });
    expect([await there.read(), await instance(here.redis).read()]).toEqual([undefined, undefined]);
  });

  it('stops serving a stale entry when its grace ends', async () => {
    const [here] = await pair();
    await here.write('a');
    await here.functions.updateTags(['posts'], { expire: 0.02 });
    await until(async () => expect(await here.read()).toBeUndefined());
  });

  it('expires an entry for the readers on a revalidated path alone', async () => {
    const [here, there] = await pair();
    await here.write('a');
    expect([await there.read(['_N_T_/a']), await there.read(['_N_T_/b'])]).toEqual(['a', 'a']);
    await here.functions.updateTags(['_N_T_/a']);
    await until(async () => expect(await there.read(['_N_T_/a'])).toBeUndefined());
    expect(await there.read(['_N_T_/b'])).toBe('a');
  });

  it('keeps no result that a revalidation overtook', async () => {
    const [here, there] = await pair();
    await here.read();
    const timestamp = now();
    await there.functions.updateTags(['posts']);
    await here.write('old', { timestamp });
    expect([await here.read(), await there.read()]).toEqual([undefined, undefined]);
  });

  it('revalidates an entry from a clock that is ahead', async () => {
    const [here] = await pair();
    await here.write('a', { timestamp: now() + 60_000 });
    await here.functions.updateTags(['posts']);
    expect(await here.read()).toBeUndefined();
  });

  it.each([/:expired:/, /:(expired|latest):/])(
    'revives nothing when %s is evicted',
    async (lost) => {
      const [here] = await pair();
      await here.write('a');
      await here.functions.updateTags(['posts']);
      for (const key of Array.from(here.cache.keys()))
        if (lost.test(key as string)) await here.cache.delete(key);
      expect(await here.read()).toBeUndefined();
      await here.write('b');
      expect(await here.read()).toBe('b');
    },
  );

  it('goes on by itself while Redis is down, and passes on its revalidations later', async () => {
    const [here, there] = await pair();
    await here.write('a');
    expect(await there.read()).toBe('a');
    here.client.disconnect();
    await here.functions.updateTags(['posts']);
    expect(await here.read()).toBeUndefined();
    await here.write('b');
    expect([await here.read(), await there.read()]).toEqual(['b', 'a']);
    expect(here.onError).toHaveBeenCalledOnce();
    await here.client.connect();
    await until(async () => expect(await there.read()).toBeUndefined());
  });

  it('has a read wait for a write, and stores no part of a failed result', async () => {
    const [here] = await pair();
    await here.read();
    void here.functions.set('key', Promise.resolve(entryOf('a')));
    expect(await here.read()).toBe('a');
    await here.write('b', {
      value: new ReadableStream({ pull: (it) => it.error(new Error('cut')) }),
    });
    expect(await here.read()).toBe('a');
  });
});

describe('pages and data', () => {
  const page = {
    kind: 'APP_PAGE',
    rscData: Buffer.from('a'),
    headers: { 'x-next-cache-tags': 'a,posts' },
  };
  const ofBuild = (id: string) => ({ serverDistDir: 'server', fs: { readFileSync: () => id } });

  it('shares data between builds, and pages only within one', async () => {
    const [here, there] = await pair();
    const [old, next] = [new here.Pages(ofBuild('1')), new there.Pages(ofBuild('2'))];
    await old.get('/');
    await old.set('/', page);
    await old.get('hash', { kind: 'FETCH' });
    await old.set('hash', { kind: 'FETCH' });
    expect(await next.get('/')).toBeNull();
    expect(await next.get('hash', { kind: 'FETCH' })).not.toBeNull();
    expect((await new (instance(here.redis).Pages)(ofBuild('1')).get('/'))?.value).toEqual(page);
  });

  it('keeps no page that was made of an entry while its revalidation was on the way', async () => {
    const [here] = await pair();
    await here.write('old');
    const revalidatedAt = now();
    const request = new here.Pages();
    await request.get('/');
    expect(await here.read()).toBe('old');
    await here.cache.set('next:expired:posts', { at: revalidatedAt, until: 0 });
    await request.set('/', page);
    expect(await new here.Pages().get('/')).toBeNull();
  });

  it.each([
    [60, true],
    [false, false],
  ] as const)('with revalidate: %s serves a stale page: %s', async (revalidate, isServed) => {
    const [here] = await pair();
    const request = new here.Pages();
    await request.get('/');
    await request.set('/', page, { cacheControl: { revalidate } });
    await request.revalidateTag('posts', {});
    const item = await request.get('/');
    expect(item && now() - item.lastModified > 60_000).toBe(isServed || null);
  });
});

it('takes only a LoadingCache with no loader', () => {
  for (const other of [
    undefined,
    new Cache({ maxEntries: 1 }),
    new LoadingCache({ maxEntries: 1, load: String }),
  ]) {
    expect(() => createCacheHandler(other as never)).toThrow(/^cache must be a LoadingCache/);
    expect(() => createUseCacheHandler(other as never)).toThrow(/^cache must be a LoadingCache/);
  }
});
