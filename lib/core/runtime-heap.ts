import { builtin } from '../encoding/builtin.js';

/** V8's young generation counts toward the limit, and may grow to this or more. */
const YOUNG_BYTES = 48 * 2 ** 20;

/** What the runtime says of its heap. The shares are of the room for long-lived objects. */
export interface HeapReading {
  /** The bytes that the runtime states as its limit. */
  limit: number;
  /** The share that all objects take, with the garbage that has yet to be collected. */
  all: number;
  /** The share that the long-lived ones take, with their garbage. */
  old: number;
  /** The share that the pages of those take. Objects of 100 kB leave a quarter of each unused. */
  pages: number;
}

/** Chromium's `performance`. */
interface WithMemory {
  memory?: { jsHeapSizeLimit: number; usedJSHeapSize: number };
}

/** Chromium takes 15 µs to give a figure that is up to 50 ms old, so one lasts for this many more. */
const BROWSER_READING_LIFE = 5;

let latestMemory: WithMemory['memory'];
let readAt = -Infinity;

/** Reads the heap in about a microsecond, or gives `undefined` where the runtime does not tell. */
export function readHeap(): HeapReading | undefined {
  try {
    const v8 = heapModule();
    // Node takes a millisecond to make its `performance`.
    const memory = v8 ? undefined : browserMemory();
    const limit = v8?.getHeapStatistics().heap_size_limit ?? memory?.jsHeapSizeLimit;
    if (!limit) return undefined;
    let all = memory?.usedJSHeapSize ?? 0;
    let old = all;
    let pages = all;
    // Chromium shows neither its young generation nor its pages.
    let young = v8 ? YOUNG_BYTES : limit / 2;
    for (const space of v8?.getHeapSpaceStatistics() ?? []) {
      all += space.space_used_size;
      if (space.space_name.startsWith('new')) {
        young = Math.max(young, 1.5 * space.space_size);
      } else {
        old += space.space_used_size;
        pages += space.space_size;
      }
    }
    const room = Math.max(limit - young, limit / 4);
    return { limit, all: all / room, old: old / room, pages: pages / room };
  } catch {
    // Edge runtimes have stubs that throw.
    return undefined;
  }
}

/** The bytes in use, exactly, or 0 where the runtime does not tell. */
export function usedHeap(): number {
  try {
    return heapModule()?.getHeapStatistics().used_heap_size ?? 0;
  } catch {
    return 0;
  }
}

function browserMemory(): WithMemory['memory'] {
  const now = performance.now();
  if (Math.abs(now - readAt) < BROWSER_READING_LIFE) return latestMemory;
  readAt = now;
  return (latestMemory = (performance as WithMemory).memory);
}

/** Bun has the module, but no limit, and it walks the heap to answer. */
function heapModule(): ReturnType<typeof builtin<'v8'>> {
  return 'Bun' in globalThis ? undefined : builtin('v8');
}
