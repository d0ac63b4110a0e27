import { fail } from './errors.js';
import { StoreHost, type Observer } from './host.js';
import { Store } from './store.js';

/** How many databases an engine has. */
export const DATABASE_COUNT = 16;

/** An observer of an engine's keys. */
export type KeyObserver = Observer<Store>;

/** The numbered databases, each made when it is first asked for, and all that they share. */
export class Engine extends StoreHost<Store> {
  store(index: number): Store {
    const existing = this.stores.find((store) => store.index === index);
    if (existing) return existing;
    if (!Number.isInteger(index) || index < 0 || index >= DATABASE_COUNT) {
      fail('ERR DB index is out of range');
    }
    const store = new Store(this, index);
    this.stores.push(store);
    return store;
  }
}
