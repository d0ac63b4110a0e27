import { setTimeout as sleep } from 'node:timers/promises';

export interface Product {
  id: number;
  name: string;
  euros: number;
  makerId: number;
}

export interface Maker {
  id: number;
  name: string;
}

/** Stands for the database that the caches protect. */
export class ShopDatabase {
  readonly #makers = ['Acme', 'Bolt', 'Crank'].map((name, id) => ({ id, name }));
  readonly #products = Array.from({ length: 12 }, (_, id) => ({
    id,
    name: `Anvil ${id}`,
    euros: 10 + id,
    makerId: id % 3,
  }));

  products(): Promise<Product[]> {
    return this.#query(() => this.#products);
  }

  product(id: number): Promise<Product | undefined> {
    return this.#query(() => this.#products[id]);
  }

  makers(ids: number[]): Promise<Maker[]> {
    return this.#query(() => this.#makers.filter(({ id }) => ids.includes(id)));
  }

  /** Says whether there is such a product. */
  setPrice(id: number, euros: number): Promise<boolean> {
    return this.#query(() => {
      if (id in this.#products) this.#products[id].euros = euros;
      return id in this.#products;
    });
  }

  async #query<Result>(run: () => Result): Promise<Result> {
    await sleep(5);
    return structuredClone(run());
  }
}
