import type { BlockOptions } from '../../core/blocking.js';
import { check, checkOptions, object, oneOf, type Rules } from '../../core/options.js';
import {
  type Key,
  type Many,
  numericRule,
  type OneOrMany,
  toInteger,
  toText,
  toTextList,
  toTexts,
  type Value,
} from '../../engine/arguments.js';
import { type Wait, waitersOf } from '../../engine/audience/waiters.js';
import { fail, NO_SUCH_KEY } from '../../engine/errors.js';
import { Commands, type Mode, type Names, type StringOf } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { type PopOptions, resolveRange, toCount, toLimit, toPopCount } from '../shared/counts.js';
import { List, type ListEnd } from './list.js';

/** The options of `lpos`. */
export interface LposOptions {
  /** Which match to start from: 1 (the default) is the first, 2 the second, -1 the last. */
  rank?: number;
  /** Returns an array of up to this many indexes. 0 means all of them. */
  count?: number;
  /** Looks at no more than this many elements. 0, the default, means all of them. */
  maxLen?: number;
}

/** An element, and the key of the list that it was popped from. */
export interface PoppedElement<Text = string> {
  key: Text;
  element: Text;
}

/** Elements, and the key of the list that they were popped from. */
export interface PoppedElements<Text = string> {
  key: Text;
  elements: Text[];
}

export const ZERO_RANK =
  "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start from the end of the list";
export const NEGATIVE_COUNT = "ERR COUNT can't be negative";
export const NEGATIVE_MAXLEN = "ERR MAXLEN can't be negative";

const endRule = /* @__PURE__ */ oneOf(['left', 'right']);
const placeRule = /* @__PURE__ */ oneOf(['before', 'after']);
const lposRules: Rules<LposOptions> = {
  rank: numericRule,
  count: numericRule,
  maxLen: numericRule,
};

/** Lists. An index counts from 0 at the head, which is the left end, or from -1 at the tail. */
export class ListCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<ListCommands<Mode>> = [
    'lpush',
    'rpush',
    'lpushx',
    'rpushx',
    'lset',
    'linsert',
    'lmove',
  ];

  /** Adds each element in turn at the head, and returns the new length. */
  lpush(key: Key, ...elements: Many<Value>): number {
    return push(this.store, key, 'left', toTexts(elements, 'lpush'), true);
  }

  /** Adds each element in turn at the tail, and returns the new length. */
  rpush(key: Key, ...elements: Many<Value>): number {
    return push(this.store, key, 'right', toTexts(elements, 'rpush'), true);
  }

  /** `lpush`, but only if the list exists. Otherwise it returns 0. */
  lpushx(key: Key, ...elements: Many<Value>): number {
    return push(this.store, key, 'left', toTexts(elements, 'lpushx'), false);
  }

  /** `rpush`, but only if the list exists. Otherwise it returns 0. */
  rpushx(key: Key, ...elements: Many<Value>): number {
    return push(this.store, key, 'right', toTexts(elements, 'rpushx'), false);
  }

  /** Removes and returns the first element. */
  lpop(key: Key): StringOf<M> | null;
  /** Removes and returns up to `count` elements from the head, or `null` if there is no list. */
  lpop(key: Key, count: number): StringOf<M>[] | null;
  lpop(key: Key, count?: number): StringOf<M> | StringOf<M>[] | null {
    if (count === undefined) return this.asStringOrNull(popOne(this.store, key, 'left'));
    const elements = popMany(this.store, key, 'left', count);
    return elements && this.asStrings(elements);
  }

  /** Removes and returns the last element. */
  rpop(key: Key): StringOf<M> | null;
  /** Removes and returns up to `count` elements from the tail, or `null` if there is no list. */
  rpop(key: Key, count: number): StringOf<M>[] | null;
  rpop(key: Key, count?: number): StringOf<M> | StringOf<M>[] | null {
    if (count === undefined) return this.asStringOrNull(popOne(this.store, key, 'right'));
    const elements = popMany(this.store, key, 'right', count);
    return elements && this.asStrings(elements);
  }

  /** Pops from one end of the first of these lists that exists. */
  lmpop(
    keys: OneOrMany<Key>,
    end: ListEnd,
    options: PopOptions = {},
  ): PoppedElements<StringOf<M>> | null {
    check('end', end, endRule);
    const count = toPopCount(options);
    for (const key of toTextList(keys, 'lmpop')) {
      const elements = popMany(this.store, key, end, count);
      if (elements) return { key: this.asString(key), elements: this.asStrings(elements) };
    }
    return null;
  }

  /** Pops an element from one list, pushes it onto another or the same one, and returns it. */
  lmove(source: Key, destination: Key, from: ListEnd, to: ListEnd): StringOf<M> | null {
    const { store } = this;
    check('from', from, endRule);
    check('to', to, endRule);
    destination = toText(destination);
    const origin = store.edit(source, List);
    if (!origin) return null;
    const target = store.edit(destination, List) ?? store.put(destination, new List());
    const element = origin.pop(from);
    target.push(to, store.keep(element));
    store.changed(destination, pushEvent(to));
    store.changed(source, popEvent(from));
    store.engine.countAs(0);
    return this.asString(element);
  }

  /** The number of elements. */
  llen(key: Key): number {
    return this.store.read(key, List)?.size ?? 0;
  }

  /** The element at `index`, in O(1). */
  lindex(key: Key, index: number): StringOf<M> | null {
    index = toInteger(index);
    const list = this.store.read(key, List);
    if (!list || index < -list.size || index >= list.size) return null;
    return this.asString(list.at(index < 0 ? index + list.size : index));
  }

  /** The elements from `start` to `stop`, both included. */
  lrange(key: Key, start: number, stop: number): StringOf<M>[] {
    start = toInteger(start);
    stop = toInteger(stop);
    const list = this.store.read(key, List);
    return list ? this.asStrings(list.slice(...resolveRange(start, stop, list.size))) : [];
  }

  /** The indexes of up to `count` elements that equal `element`. */
  lpos(key: Key, element: Value, options: LposOptions & { count: number }): number[];
  /** The index of the first element that equals `element`. */
  lpos(key: Key, element: Value, options?: LposOptions & { count?: undefined }): number | null;
  /** The index of a matching element, or with `count` an array of indexes. */
  lpos(key: Key, element: Value, options?: LposOptions): number[] | number | null;
  lpos(key: Key, element: Value, options: LposOptions = {}): number[] | number | null {
    checkOptions(options, lposRules);
    const text = toText(element);
    const rank = toInteger(options.rank ?? 1) || fail(ZERO_RANK);
    const count = toLimit(options.count ?? 1, NEGATIVE_COUNT);
    const reach = toLimit(options.maxLen ?? 0, NEGATIVE_MAXLEN);
    const skipped = Math.abs(rank) - 1;
    const list = this.store.read(key, List);
    const indexes = list?.find(text, rank > 0 ? 'left' : 'right', skipped + count, reach) ?? [];
    return options.count === undefined ? (indexes[skipped] ?? null) : indexes.slice(skipped);
  }

  /** Replaces the element at `index`, in O(1). Throws if there is no such element. */
  lset(key: Key, index: number, element: Value): void {
    const { store } = this;
    index = toInteger(index);
    const text = toText(element);
    const list = store.edit(key, List) ?? fail(NO_SUCH_KEY);
    if (index < -list.size || index >= list.size) fail('ERR index out of range');
    list.set(index < 0 ? index + list.size : index, store.keep(text));
    store.changed(key, 'lset');
  }

  /**
   * Inserts `element` beside the first element that equals `pivot`. Returns the new length, or -1
   * if there is no such pivot, or 0 if there is no list.
   */
  linsert(key: Key, place: 'before' | 'after', pivot: Value, element: Value): number {
    const { store } = this;
    check('place', place, placeRule);
    const [pivotText, text] = toTexts([pivot, element]);
    const list = store.edit(key, List);
    if (!list) return 0;
    const [index] = list.find(pivotText, 'left', 1);
    if (index === undefined) return -1;
    list.insert(place === 'before' ? index : index + 1, store.keep(text));
    store.changed(key, 'linsert');
    return list.size;
  }

  /**
   * Removes elements that equal `element`, and counts them: the first `count`, or the last if
   * `count` is negative, or all if it is 0.
   */
  lrem(key: Key, count: number, element: Value): number {
    const { store } = this;
    const limit = Math.abs(toInteger(count)) || Infinity;
    const text = toText(element);
    const removed = store.edit(key, List)?.remove(text, count < 0 ? 'right' : 'left', limit) ?? 0;
    return store.changedElements(key, 'lrem', removed);
  }

  /** Keeps only the elements from `start` to `stop`, both included. */
  ltrim(key: Key, start: number, stop: number): void {
    start = toInteger(start);
    stop = toInteger(stop);
    const list = this.store.edit(key, List);
    if (!list) return;
    const { size } = list;
    list.trim(...resolveRange(start, stop, size));
    this.store.changed(key, 'ltrim');
    this.store.engine.countAs(size - list.size);
  }

  /** Pops the head of the first of these lists that exists, waiting for one if need be. */
  async blpop(
    keys: OneOrMany<Key>,
    options?: BlockOptions,
  ): Promise<PoppedElement<StringOf<M>> | null> {
    return waitersOf(this.store).block(waitForElement(this, keys, 'left', 'blpop'), options);
  }

  /** Pops the tail of the first of these lists that exists, waiting for one if need be. */
  async brpop(
    keys: OneOrMany<Key>,
    options?: BlockOptions,
  ): Promise<PoppedElement<StringOf<M>> | null> {
    return waitersOf(this.store).block(waitForElement(this, keys, 'right', 'brpop'), options);
  }

  /** `lmpop`, waiting for one of the lists to exist if need be. */
  async blmpop(
    keys: OneOrMany<Key>,
    end: ListEnd,
    options: PopOptions & BlockOptions = {},
  ): Promise<PoppedElements<StringOf<M>> | null> {
    check('options', options, object);
    const { count, ...blockOptions } = options;
    const names = toTextList(keys, 'blmpop');
    const wait = waitForList(names, () => this.lmpop(names, end, { count }));
    return waitersOf(this.store).block(wait, blockOptions);
  }

  /** `lmove`, waiting for `source` to exist if need be. */
  async blmove(
    source: Key,
    destination: Key,
    from: ListEnd,
    to: ListEnd,
    options?: BlockOptions,
  ): Promise<StringOf<M> | null> {
    const [origin, target] = toTexts([source, destination]);
    const wait = waitForList([origin], () => this.lmove(origin, target, from, to));
    return waitersOf(this.store).block(wait, options);
  }
}

/** A wait for any of `keys`, which are canonical, to hold a list. */
export function waitForList<Result>(keys: string[], attempt: () => Result | null): Wait<Result> {
  return { keys, type: 'list', attempt };
}

function waitForElement<M extends Mode>(
  lists: ListCommands<M>,
  keys: OneOrMany<Key>,
  end: ListEnd,
  command: string,
): Wait<PoppedElement<StringOf<M>>> {
  const names = toTextList(keys, command);
  return waitForList(names, () => {
    const popped = lists.lmpop(names, end);
    return popped && { key: popped.key, element: popped.elements[0] };
  });
}

function push(store: Store, key: Key, end: ListEnd, elements: string[], creates: boolean): number {
  const list = store.edit(key, List) ?? (creates ? store.put(key, new List()) : undefined);
  if (!list) return 0;
  for (const element of elements) list.push(end, store.keep(element));
  store.changedElements(key, pushEvent(end), elements.length);
  return list.size;
}

function popOne(store: Store, key: Key, end: ListEnd): string | undefined {
  const element = store.edit(key, List)?.pop(end);
  if (element !== undefined) store.changed(key, popEvent(end));
  return element;
}

function popMany(store: Store, key: Key, end: ListEnd, count: number): string[] | null {
  count = toCount(count);
  const list = store.edit(key, List);
  if (!list) return null;
  const elements: string[] = [];
  while (elements.length < count && list.size > 0) elements.push(list.pop(end));
  store.changedElements(key, popEvent(end), elements.length);
  return elements;
}

function pushEvent(end: ListEnd): string {
  return end === 'left' ? 'lpush' : 'rpush';
}

function popEvent(end: ListEnd): string {
  return end === 'left' ? 'lpop' : 'rpop';
}
