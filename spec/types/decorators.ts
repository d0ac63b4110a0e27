import { LoadingCache } from 'keyloft';
import { cached, controlsOf } from 'keyloft/decorators';
import { expectTypeOf } from 'vitest';

const cache = new LoadingCache<string, number>({ maxEntries: 1 });

class Prices {
  readonly cache = cache;

  @cached
  get currency(): string {
    return 'EUR';
  }

  @cached({ ttl: 5, key: (id: string) => id.toLowerCase() })
  of(id: string): number {
    return id.length;
  }

  @cached({ cache, key: (id: string) => id, tags: (id) => [id] })
  async shared(id: string): Promise<number> {
    return id.length;
  }

  @cached({ cache: (prices: Prices) => prices.cache, key: () => 'all' })
  async injected(): Promise<number> {
    return 1;
  }

  // @ts-expect-error: through a LoadingCache, it would give a promise
  @cached({ cache, key: () => 'sync' })
  sync(): number {
    return 1;
  }

  // @ts-expect-error: not a method
  @cached()
  field = 1;
}

// oxlint-disable-next-line typescript/unbound-method -- It is not called.
const controls = controlsOf(new Prices().of);
expectTypeOf(controls.invalidate('tea')).toBeBoolean();
// @ts-expect-error: the wrong kind of argument
controls.invalidate(1);
