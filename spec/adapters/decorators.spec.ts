import 'reflect-metadata';
import { setImmediate } from 'node:timers/promises';
import * as common from '@nestjs/common';
import { NestFactory, Reflector } from '@nestjs/core';
import { transformSync } from 'esbuild';
import { LoadingCache, ManualClock } from 'keyloft';
import { cached, controlsOf } from 'keyloft/decorators';
import { describe, expect, it } from 'vitest';

/** Compiles and runs `body` under one kind of decorators, with the names in `scope`. */
function evaluate(experimentalDecorators: boolean, body: string, scope: object = {}) {
  const { code } = transformSync(`function main() { ${body} }`, {
    loader: 'ts',
    target: 'es2022',
    tsconfigRaw: { compilerOptions: { experimentalDecorators } },
  });
  const all = { cached, ...scope };
  // oxlint-disable-next-line no-new-func, typescript/no-implied-eval -- One file can't use both kinds.
  return new Function(...Object.keys(all), `${code}; return main()`)(...Object.values(all));
}

describe.each([
  ['standard', false],
  ['experimental', true],
])('@cached under %s decorators', (_, experimental) => {
  const run = (body: string, scope?: object) => evaluate(experimental, body, scope);

  it('caches methods, getters and static methods for each object', async () => {
    const clock = new ManualClock();
    const Counter = run(
      `class Counter {
        #calls = 0;
        @cached({ ttl: 10, clock }) async add(step: number) { return step + ++this.#calls; }
        @cached get first() { return ++this.#calls; }
        @cached() static make() { return new this(); }
      }
      return Counter;`,
      { clock },
    );
    const [a, b] = [Counter.make(), new Counter()];
    expect(await Promise.all([a.add(10), a.add(10), a.add(20), b.add(10)])).toEqual([
      11, 11, 22, 11,
    ]);
    expect([a.first, a.first, b.first, Counter.make() === a]).toEqual([3, 3, 2, true]);
    expect([a.add.name, a.add.length, controlsOf(a.add).invalidate(10)]).toEqual(['add', 1, true]);
    expect([await a.add(10), await a.add(20)]).toEqual([14, 22]);
    clock.advance(10);
    expect(await a.add(20)).toBe(25);
  });

  it('shares results among objects through a LoadingCache', async () => {
    const cache = new LoadingCache({ maxEntries: 9, jitter: 0, clock: new ManualClock() });
    const Users = run(`
      let calls = 0;
      class Users {
        constructor(readonly cache) {}
        @cached({ cache: (self) => self.cache, key: (id) => 'user:' + id, ttl: 50, tags: (id) => [id] })
        async find(id: string) { return id + ++calls; }
      }
      return Users;`);
    const find = () => new Users(cache).find('ada');
    expect([await find(), await find(), cache.ttl('user:ada')]).toEqual(['ada1', 'ada1', 50]);
    cache.deleteTag('ada');
    expect(await find()).toBe('ada2');
    await expect(new Users(undefined).find('ada')).rejects.toThrow(TypeError);
  });

  it('keeps no object alive, even by a result that leads back to it', async () => {
    const Page = run(`
      class Page {
        @cached() title() { return 'title'; }
        @cached({ maxMemory: '1mb' }) view() { return { page: this }; }
        @cached({ key: () => 1, values: 'frozen' }) async load() { return () => this; }
      }
      return Page;`);
    const use = async (page: InstanceType<typeof Page>) => {
      await Promise.all([page.title(), page.view(), page.load()]);
      return new WeakRef(page);
    };
    const held = new Page();
    const view = held.view();
    const refs = [await use(new Page()), await use(held), await use(new Page())];
    await setImmediate();
    gc!();
    expect(refs.map((ref) => ref.deref() !== undefined)).toEqual([false, true, false]);
    expect(held.view()).toBe(view);
  });

  it('refuses a field and bad options when the class is defined', () => {
    expect(() => run('class A { @cached() a = () => 1 }')).toThrow('for methods and getters');
    expect(() => run('class A { @cached({ tll: 1 }) a() {} }')).toThrow('Unknown option tll');
    const cache = new LoadingCache({ maxEntries: 1 });
    expect(() => run('class A { @cached({ cache }) a() {} }', { cache })).toThrow(/^key must be/);
    expect(() => controlsOf(() => 1)).toThrow(/^method must be/);
  });
});

it("keeps NestJS's metadata, whichever decorator comes first", async () => {
  const { App, Users } = evaluate(
    true,
    `@Controller('users')
    class Users {
      calls = 0;
      @cached() @Get(':id') @SetMetadata('role', 'admin') find(@Param('id') id) { return id + ++this.calls; }
      @Get() @SetMetadata('role', 'guest') @cached() list() { return ++this.calls; }
    }
    @Module({ controllers: [Users] })
    class App {}
    return { App, Users };`,
    common,
  );
  const app = await NestFactory.createApplicationContext(App, { logger: false });
  const [users, reflector] = [app.get(Users), app.get(Reflector)];
  const metadataOf = (handler: () => unknown) =>
    ['path', 'role'].map((key) => reflector.get(key, handler));
  expect([users.find, users.list].map(metadataOf)).toEqual([
    [':id', 'admin'],
    ['/', 'guest'],
  ]);
  expect(Reflect.getMetadata('__routeArguments__', Users, 'find')).toBeDefined();
  expect([users.find('ada'), users.find('ada'), users.list(), users.list()]).toEqual([
    'ada1',
    'ada1',
    2,
    2,
  ]);
  await app.close();
});
