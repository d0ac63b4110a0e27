import Denque from 'denque';
import { byteLength, fromByteString, toByteString } from '../../encoding/bytes.js';
import { detach } from '../../encoding/heap.js';
import type { Command } from '../../protocol/command.js';
import type { Reply } from '../../protocol/reply.js';
import type { ServerLimits } from '../config/limits.js';
import type { Client } from './client.js';
import { redact } from './redact.js';

/** An entry shows no more of a command than this many words, of this many bytes each. */
const MOST_WORDS = 32;
const LONGEST_WORD = 128;

/** The commands that took longest to run, as SLOWLOG shows them. */
export class SlowLog {
  /** The newest comes first. */
  readonly entries = new Denque<Reply>();
  readonly #limits: ServerLimits;
  #nextId = 0;

  constructor(limits: ServerLimits) {
    this.#limits = limits;
  }

  /** Logs a command that has reached the threshold, unless the log is off or it is exempt. */
  consider(
    client: Client,
    command: Command,
    name: string,
    args: readonly string[],
    microseconds: number,
  ): void {
    const { slowLogThreshold, slowLogLength } = this.#limits;
    if (slowLogThreshold < 0 || command.has('skip_slowlog')) return;
    const words = shorten([name, ...redact(command, args)]);
    const second = Math.floor(client.now / 1000);
    const address = client.outlet ? client.address : '';
    this.entries.unshift([this.#nextId++, second, microseconds, words, address, client.name]);
    while (this.entries.length > slowLogLength) this.entries.pop();
  }
}

function shorten(words: readonly string[]): string[] {
  if (words.length <= MOST_WORDS) return words.map(shortenWord);
  const shown = words.slice(0, MOST_WORDS - 1).map(shortenWord);
  return [...shown, `... (${words.length - shown.length} more arguments)`];
}

function shortenWord(word: string): string {
  const excess = byteLength(word) - LONGEST_WORD;
  if (excess <= 0) return word;
  const start = toByteString(word.slice(0, LONGEST_WORD + 1)).slice(0, LONGEST_WORD);
  return detach(`${fromByteString(start)}... (${excess} more bytes)`);
}
