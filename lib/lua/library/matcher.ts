import { LibraryError } from '../errors.js';
import type { Machine } from '../machine.js';
import type { Value } from '../values.js';
import type { Pattern } from './pattern.js';

/**
 * A backtracking search for a pattern in one subject. Every item tried and every byte examined
 * costs a step, which is what ends an explosive pattern.
 */
export class Matcher {
  /** Where the last match begins. */
  start = 0;
  /** Where the last match ends. */
  end = 0;

  readonly #vm: Machine;
  readonly #pattern: Pattern;
  readonly #subject: string;
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];

  constructor(vm: Machine, pattern: Pattern, subject: string) {
    this.#vm = vm;
    this.#pattern = pattern;
    this.#subject = subject;
  }

  /** Finds the first match that begins at `from` or, unless the pattern is anchored, after it. */
  search(from: number): boolean {
    const last = this.#pattern.anchored ? from : this.#subject.length;
    for (this.start = from; this.start <= last; this.start++) {
      this.end = this.#match(0, this.start);
      if (this.end >= 0) return true;
    }
    return false;
  }

  /** Where to look for the match after this one. */
  get resumeAt(): number {
    return this.end > this.start ? this.end : this.end + 1;
  }

  /** The text of the last match. */
  get whole(): string {
    return this.#vm.string(this.#subject.slice(this.start, this.end));
  }

  /** One capture. In a pattern that has none, the first is the whole match. */
  capture(index: number): string | number {
    const kind = this.#pattern.captures[index];
    if (kind === 'position') return this.#starts[index] + 1;
    if (kind === 'text') return this.#vm.string(this.#captured(index));
    if (kind === 'unfinished') throw new LibraryError('unfinished capture');
    if (index === 0) return this.whole;
    throw new LibraryError('invalid capture index');
  }

  /** All captures, of which there are at `least` so many. */
  captures(least: 0 | 1): Value[] {
    const values: Value[] = [];
    const count = Math.max(this.#pattern.captures.length, least);
    for (let index = 0; index < count; index++) values.push(this.capture(index));
    return values;
  }

  #captured(index: number): string {
    return this.#subject.slice(this.#starts[index], this.#ends[index]);
  }

  /** Where the items from `index` on, begun at offset `at`, end; or -1. */
  #match(index: number, at: number): number {
    const { items } = this.#pattern;
    const subject = this.#subject;
    const vm = this.#vm;
    for (vm.spend(1); index < items.length && at >= 0; index++) {
      const item = items[index];
      vm.spend(1);
      switch (item.kind) {
        case 'run': {
          const { set, least } = item;
          const limit = Math.min(subject.length, at + item.most);
          let end = at;
          if (item.greedy) {
            while (end < limit && set[subject.charCodeAt(end)]) end++;
            vm.spend((end - at) >> 1);
            if (end - at < least) return -1;
            for (; end - at > least; end--) {
              const found = this.#match(index + 1, end);
              if (found >= 0) return found;
            }
          } else {
            for (; end < limit && set[subject.charCodeAt(end)]; end++) {
              const found = this.#match(index + 1, end);
              if (found >= 0) return found;
            }
          }
          // The last choice needs no way back, and so no recursion.
          at = end;
          break;
        }
        case 'open':
          this.#starts[item.capture] = at;
          break;
        case 'close':
          this.#ends[item.capture] = at;
          break;
        case 'repeat': {
          if (this.#pattern.captures[item.capture] === 'position') return -1;
          const text = this.#captured(item.capture);
          vm.spend(text.length >> 2);
          at = subject.startsWith(text, at) ? at + text.length : -1;
          break;
        }
        case 'balanced':
          at = this.#balance(at, item.open, item.close);
          break;
        case 'frontier':
          if (item.set[subject.charCodeAt(at - 1) || 0]) return -1;
          if (!item.set[subject.charCodeAt(at) || 0]) return -1;
          break;
        case 'end':
          return at === subject.length ? at : -1;
        case 'malformed':
          throw new LibraryError(item.problem);
      }
    }
    return at;
  }

  #balance(at: number, open: string, close: string): number {
    const subject = this.#subject;
    if (subject[at] !== open) return -1;
    for (let depth = 1; ++at < subject.length;) {
      this.#vm.spend(1);
      if (subject[at] === close) depth--;
      else if (subject[at] === open) depth++;
      if (depth === 0) return at + 1;
    }
    return -1;
  }
}
