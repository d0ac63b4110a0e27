import { LuaError, type Site } from './errors.js';
import { ceilLog2, hashNumber, hashString, listFor, type Field } from './hashing.js';
import { padded, type Value } from './values.js';

/** The bytes charged for an empty table. */
export const TABLE_BYTES = 96;

/** The bytes charged for an element of a list. */
export const ELEMENT_BYTES = 16;

const NODE_BYTES = 48;

// A node is four array slots in a row, the first of which is its key.
const VALUE = 1;
const NEXT = 2;
const HASH = 3;
const NODE = 4;

/** The nodes of every table that has none. Nothing is written to it. */
const NO_NODES: Value[] = [undefined, undefined, undefined, undefined];

/** A walk along a chain is free up to this length, which only ill-suited keys exceed. */
const SHORT_CHAIN = 8;

/** A positive 32-bit integer. A key that is not one may still be a number. */
type Index = number & { readonly index: true };

/** What a table needs from the machine that it belongs to. */
export interface Meter {
  spend(steps: number): void;
  allocate(bytes: number): void;
  addressOf(value: object): number;
}

/**
 * A Lua table, without its metamethods. It charges for its own growth and searches.
 *
 * Scripts can see how a table is laid out: in the order of `pairs`, and so in the text of
 * `cjson.encode`, and in which border `#` picks. So the layout is Lua 5.1's. Keys 1 to n are in a
 * list, and the others in a scatter table of 2^k nodes. A key's hash names its home node. Keys that
 * share a home are chained through spare nodes, taken from the far end, and a key that is not at
 * home gives way to one that would be. Assigning nil leaves the key in place, so a traversal may
 * clear keys. Only when no node is spare are both parts sized afresh.
 */
export class LuaTable {
  /** The values of keys 1 to n, of which any may be nil. Later keys may follow in the nodes. */
  declare readonly list: Value[];
  declare metatable: LuaTable | undefined;
  /** Whether scripts are forbidden to change it. */
  declare readOnly: boolean;
  declare private readonly meter: Meter;
  declare private nodes: Value[];
  /** No node at or after this offset is spare. */
  declare private spare: number;

  /** Takes over `list`, and has room for `keyCount` other keys. */
  constructor(meter: Meter, list: Value[] = [], keyCount = 0) {
    this.list = list;
    this.metatable = undefined;
    this.readOnly = false;
    this.meter = meter;
    this.nodes = NO_NODES;
    this.spare = 0;
    if (keyCount > 0) {
      this.clearNodes(keyCount);
      meter.allocate((NODE_BYTES / NODE) * this.spare);
    }
  }

  /** @flatten */
  get(key: Value): Value {
    if (this.isListed(key)) return this.list[key - 1];
    return this.nodes === NO_NODES ? undefined : this.valueOfNode(this.find(key, this.hash(key)));
  }

  /** `get` for a constant key. @flatten */
  getField(field: Field): Value {
    return this.valueOfNode(this.nodeOf(field));
  }

  set(key: Value, value: Value, site?: Site): void {
    this.checkWritable(site);
    const { list } = this;
    if (this.isListed(key)) return void (list[key - 1] = value);
    if (key === undefined) throw new LuaError('table index is nil', site);
    if (Number.isNaN(key)) throw new LuaError('table index is NaN', site);
    if (key === list.length + 1 && this.nodes === NO_NODES && !list.includes(undefined)) {
      // What `makeRoomFor` would work out for a full list.
      const length = 1 << ceilLog2(key);
      this.meter.allocate(ELEMENT_BYTES * (length - list.length));
      padded(list, length)[key - 1] = value;
    } else {
      this.store(key, this.hash(key), value);
    }
  }

  /** `set` for a constant key, even in a read-only table. @flatten */
  setField(field: Field, value: Value): void {
    const node = this.nodeOf(field);
    if (node < 0) this.add(field.name, field.hash, value);
    else this.nodes[node + VALUE] = value;
  }

  /** Gives keys 1 to n the `values`, as the end of a constructor does. */
  setList(values: Value[]): void {
    if (values.length > this.list.length) this.resize(values.length, this.nodeCount);
    for (let i = 0; i < values.length; i++) this.list[i] = values[i];
  }

  /** Throws if scripts may not change the table. */
  checkWritable(site?: Site): void {
    if (this.readOnly) throw new LuaError('Attempt to modify a readonly table', site);
  }

  /** Lua's `#`: a key that has a value while the next has none, found by bisection. */
  get length(): number {
    const { list } = this;
    let present = 0;
    let absent = list.length;
    if (absent === 0 || list[absent - 1] !== undefined) {
      return this.nodes === NO_NODES ? absent : this.borderAmongNodes();
    }
    while (absent - present > 1) {
      const middle = (present + absent) >>> 1;
      if (list[middle - 1] === undefined) absent = middle;
      else present = middle;
    }
    return present;
  }

  /** How many places a traversal visits. Those whose value is nil are gaps. */
  get extent(): number {
    return this.list.length + this.nodeCount;
  }

  keyAt(place: number): Value {
    const { length } = this.list;
    return place < length ? place + 1 : this.nodes[NODE * (place - length)];
  }

  valueAt(place: number): Value {
    const { length } = this.list;
    return place < length ? this.list[place] : this.nodes[NODE * (place - length) + VALUE];
  }

  /** The place of `key` in a traversal, or -1. */
  placeOf(key: Value): number {
    if (this.isListed(key)) return key - 1;
    const node = this.find(key, this.hash(key));
    return node < 0 ? -1 : this.list.length + node / NODE;
  }

  private get nodeCount(): number {
    return this.nodes === NO_NODES ? 0 : this.nodes.length / NODE;
  }

  /** @inline */
  private isListed(key: Value): key is Index {
    return isIndex(key) && key <= this.list.length;
  }

  private borderAmongNodes(): number {
    let present = this.list.length;
    let absent = present + 1;
    for (; this.get(absent) !== undefined; absent *= 2) {
      present = absent;
      if (absent < 2 ** 30) continue;
      // Only chosen keys double this far, and then Lua counts from the start.
      for (present = 0; this.get(present + 1) !== undefined; present++) this.meter.spend(1);
      return present;
    }
    while (absent - present > 1) {
      const middle = (present + absent) >>> 1;
      if (this.get(middle) === undefined) absent = middle;
      else present = middle;
    }
    return present;
  }

  private hash(key: Value): number {
    if (typeof key === 'string') {
      this.meter.spend(key.length >> 3);
      return hashString(key);
    }
    if (typeof key === 'number') {
      this.meter.spend(1);
      return hashNumber(key);
    }
    return !key || key === true ? Number(key === true) : this.meter.addressOf(key);
  }

  /** The low bits of numbers and addresses are mostly zero, so those take an odd modulus. */
  private homeOf(key: Value, hash: number): number {
    const mask = (this.nodes.length >> 2) - 1;
    if (typeof key === 'string' || typeof key === 'boolean') return NODE * (hash & mask);
    return NODE * ((hash >>> 0) % (mask | 1));
  }

  /** The offset of the node that has `key`, or -1. @flatten */
  private find(key: Value, hash: number): number {
    const { nodes } = this;
    let node: number | undefined = this.homeOf(key, hash);
    for (let hops = 0; node !== undefined; node = nodes[node + NEXT] as number | undefined) {
      if (hashIn(nodes, node) === hash && nodes[node] === key) return node;
      if (++hops > SHORT_CHAIN)
        this.meter.spend(typeof key === 'string' ? 1 + (key.length >> 5) : 1);
    }
    return -1;
  }

  /** `find` for a constant key. @inline */
  private nodeOf(field: Field): number {
    const { nodes } = this;
    const { node } = field;
    const isThere =
      node < nodes.length && hashIn(nodes, node) === field.hash && nodes[node] === field.name;
    return isThere ? node : this.findField(field);
  }

  private findField(field: Field): number {
    const node = this.find(field.name, field.hash);
    if (node >= 0) field.node = node;
    return node;
  }

  /** @inline */
  private valueOfNode(node: number): Value {
    return node < 0 ? undefined : this.nodes[node + VALUE];
  }

  private store(key: Value, hash: number, value: Value): void {
    const node = this.find(key, hash);
    if (node < 0) this.add(key, hash, value);
    else this.nodes[node + VALUE] = value;
  }

  /** Stores a key that is in no node. */
  private add(key: Value, hash: number, value: Value): void {
    if (this.isListed(key)) return void (this.list[key - 1] = value);
    const { nodes } = this;
    let node = this.homeOf(key, hash);
    if (nodes === NO_NODES || nodes[node + VALUE] !== undefined) {
      do this.spare -= NODE;
      while (this.spare >= 0 && nodes[this.spare] !== undefined);
      if (this.spare < 0) {
        this.makeRoomFor(key);
        return this.add(key, hash, value);
      }
      node = this.settleCollision(node, this.spare);
    }
    nodes[node] = key;
    nodes[node + VALUE] = value;
    nodes[node + HASH] = hash;
  }

  /** Says which node a new key gets, given that its `home` is taken and another is `spare`. */
  private settleCollision(home: number, spare: number): number {
    const { nodes } = this;
    let previous = this.homeOf(nodes[home], hashIn(nodes, home));
    if (previous === home) {
      nodes[spare + NEXT] = nodes[home + NEXT];
      nodes[home + NEXT] = spare;
      return spare;
    }
    while (nodes[previous + NEXT] !== home) previous = nodes[previous + NEXT] as number;
    nodes[previous + NEXT] = spare;
    for (let slot = 0; slot < NODE; slot++) nodes[spare + slot] = nodes[home + slot];
    nodes[home + NEXT] = undefined;
    return home;
  }

  private makeRoomFor(newKey: Value): void {
    const { list, nodes } = this;
    this.meter.spend(2 + (list.length >> 1) + (nodes.length >> 1));
    const indexes: number[] = [];
    for (let i = 0; i < list.length; i++) if (list[i] !== undefined) indexes.push(i + 1);
    let keyCount = indexes.length + 1;
    for (let node = 0; node < nodes.length; node += NODE) {
      if (nodes[node + VALUE] === undefined) continue;
      const key = nodes[node];
      if (isIndex(key)) indexes.push(key);
      keyCount++;
    }
    if (isIndex(newKey)) indexes.push(newKey);
    const { length, listed } = listFor(indexes);
    this.resize(length, keyCount - listed);
  }

  private resize(length: number, keyCount: number): void {
    const { list, nodes, nodeCount } = this;
    const addedNodes = (keyCount && 1 << ceilLog2(keyCount)) - nodeCount;
    // Charged first, so that a table that outlives a failed script is still whole.
    this.meter.allocate(
      ELEMENT_BYTES * Math.max(length - list.length, 0) + NODE_BYTES * Math.max(addedNodes, 0),
    );
    this.clearNodes(keyCount);
    if (padded(list, length).length > length) {
      list.splice(length).forEach((value, offset) => {
        const key = length + offset + 1;
        if (value !== undefined) this.add(key, hashNumber(key), value);
      });
    }
    for (let node = nodes.length - NODE; node >= 0; node -= NODE) {
      const value = nodes[node + VALUE];
      if (value !== undefined) this.add(nodes[node], hashIn(nodes, node), value);
    }
  }

  private clearNodes(keyCount: number): void {
    this.spare = keyCount && NODE << ceilLog2(keyCount);
    this.nodes = keyCount === 0 ? NO_NODES : new Array(this.spare);
  }
}

/** An empty node's is 0 and not `undefined`, so that the engine compares only integers. @inline */
function hashIn(nodes: Value[], node: number): number {
  return (nodes[node + HASH] as number) | 0;
}

/** Whether `key` could be in a list. @inline */
/** @inline */
function isIndex(key: Value): key is Index {
  return typeof key === 'number' && (key | 0) === key && key > 0;
}
