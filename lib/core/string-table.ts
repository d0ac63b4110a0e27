/** Slots by string, in one of the engine's own tables. */
export interface StringTable {
  get(key: string): number | undefined;
  set(key: string, slot: number): void;
  delete(key: string): void;
}

/** Only JavaScriptCore, as in Safari and Bun, gives an error a `line`. */
const IS_JAVASCRIPT_CORE = /* @__PURE__ */ Object.hasOwn(/* @__PURE__ */ new Error(), 'line');

/** The quickest table for hits: a plain object in V8, and a `Map` in JavaScriptCore. */
export function createStringTable(): StringTable {
  return IS_JAVASCRIPT_CORE ? new Map() : new ObjectTable();
}

class ObjectTable implements StringTable {
  private readonly slots = Object.create(null) as Record<string, number | undefined>;

  get(key: string): number | undefined {
    return this.slots[key];
  }

  set(key: string, slot: number): void {
    this.slots[key] = slot;
  }

  delete(key: string): void {
    delete this.slots[key];
  }
}
