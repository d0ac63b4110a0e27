// Translates between the entries of a cache and those in Redis.
import { KeyloftError } from '../../core/error.js';
import type { Copy, NewEntry } from '../../loading/tier.js';
import type { Write } from './changes.js';
import { pack, unpack } from './codec.js';
import { fromId, toId } from '../ids.js';
import type { Config } from './options.js';
import type { Finding } from './remote.js';
import { RECORD_HEAD } from './scripts.js';

/** The write that stores `entry`. It throws if the codec does. */
export function toWrite({ codec }: Config, id: string, entry: NewEntry, owner?: string): Write {
  const life = entry.expiresIn;
  return {
    id,
    action: 'store',
    owner,
    packed: pack(codec, entry.value),
    tags: entry.tags?.map(toId) ?? [],
    life,
    stale: life - entry.staleIn,
    due: life - entry.refreshIn,
  };
}

/**
 * The entry in a finding, if any. Its times count from when Redis was asked, so that it never
 * outlives the original. Throws with the code `CORRUPT` if it can't be read.
 */
export function toCopy(
  { codec, name }: Config,
  id: string,
  { left, record }: Finding,
  askedAt: number,
): Copy | undefined {
  if (left < 0) return undefined;
  try {
    const [head, stale, due, tags] = RECORD_HEAD.exec(record) ?? [''];
    return {
      value: unpack(codec, record.slice(head.length)),
      tags: tags ? (tags.split('\n').map(fromId) as string[]) : undefined,
      staleAt: askedAt + left - Number(stale),
      refreshAt: askedAt + left - Number(due),
    };
  } catch (cause) {
    const what = `the entry in Redis for ${id.slice(0, 80)} of ${name}`;
    throw Object.assign(new KeyloftError(`CORRUPT ${what} can't be read`), { cause });
  }
}
