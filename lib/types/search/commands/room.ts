import type { Store } from '../../../engine/store.js';
import { Catalog } from '../indexing/catalog.js';
import type { SearchIndex } from '../indexing/search-index.js';

/** Whether `bytes` more would fit, after any eviction. What is free now is the quicker to find. */
export function hasRoomFor(store: Store, bytes: number): boolean {
  const { weighs, stores, settings } = store.engine;
  if (!weighs) return true;
  const used = stores.reduce((sum, { memory }) => sum + memory, 0);
  return used + bytes <= settings.maxMemory || bytes <= roomIn(store);
}

/** The bytes that would be free if every key that may be evicted had been. */
export function roomIn({ engine }: Store): number {
  let room = engine.settings.maxMemory;
  if (room === Infinity) return room;
  for (const store of engine.stores) {
    store.purge();
    const { keyspace } = store;
    room -= store.memory - keyspace.evictableMemory;
    // An evicted key takes its place in each index with it.
    for (const catalog of store.attachments.filter((each) => each instanceof Catalog)) {
      for (const index of catalog.indexes.values())
        room += index.bytes - lastingBytes(store, index);
    }
  }
  return room;
}

/** The share of an index that no eviction can free. */
export function lastingBytes({ keyspace }: Store, { bytes, documents }: SearchIndex): number {
  if (keyspace.evictableMemory === 0 || documents.length === 0) return bytes;
  let all = 0;
  let lasting = 0;
  for (const document of documents) {
    all += document.bytes;
    if (!keyspace.isEvictable(keyspace.find(document.key))) lasting += document.bytes;
  }
  return (bytes * lasting) / all;
}
