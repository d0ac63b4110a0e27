import type { Write } from './remote.js';

/** What one process tells the others. The strings are ids. */
export interface News {
  cleared?: true;
  /** Additions to the guard were lost. */
  suspendsGuard?: true;
  tags?: string[];
  deleted?: string[];
  stale?: string[];
  added?: string[];
}

/**
 * A run of writes, folded so that three steps have the same effect: clear, then delete the tags,
 * then write the keys. Where folding can't keep a value it deletes the key, which is always safe.
 */
export class Changes {
  cleared = false;
  suspendsGuard = false;
  readonly tags = new Set<string>();
  readonly writes = new Map<string, Write>();
  /** Keys that were added to the guard, and not written. */
  readonly added = new Set<string>();

  get size(): number {
    return this.tags.size + this.writes.size + this.added.size;
  }

  write(write: Write): void {
    const { id, action } = write;
    const earlier = this.writes.get(id)?.action ?? 'stale';
    this.writes.set(
      id,
      action === 'stale' && earlier !== 'stale' ? { id, action: 'delete' } : write,
    );
  }

  deleteTag(tag: string): void {
    this.tags.add(tag);
    this.#unstore(({ tags }) => tags!.includes(tag));
  }

  clear(): void {
    this.cleared = true;
    this.#unstore(() => true);
  }

  /** Whether Redis may give an outdated answer for the key until these have reached it. */
  affects(id: string): boolean {
    return this.cleared || this.tags.size > 0 || this.writes.has(id);
  }

  /** Others drop their copy of a key that was set, and read the value from Redis if they need it. */
  toNews(): News {
    const news: News = {};
    if (this.cleared) news.cleared = true;
    if (this.suspendsGuard) news.suspendsGuard = true;
    if (this.tags.size > 0) news.tags = [...this.tags];
    if (this.added.size > 0) news.added = [...this.added];
    for (const { id, action } of this.writes.values()) {
      (news[action === 'stale' ? 'stale' : 'deleted'] ??= []).push(id);
    }
    return news;
  }

  /** Adds what `news` tells of to changes that store nothing. `into` is asked for each item. */
  static replay(news: News, into: () => Changes): void {
    if (news.cleared) into().clear();
    if (news.suspendsGuard) into().suspendsGuard = true;
    for (const tag of news.tags ?? []) into().tags.add(tag);
    for (const id of news.deleted ?? []) into().write({ id, action: 'delete' });
    for (const id of news.stale ?? []) into().write({ id, action: 'stale' });
    for (const id of news.added ?? []) into().added.add(id);
  }

  #unstore(concerned: (write: Write) => boolean): void {
    for (const [id, write] of this.writes) {
      if (write.action === 'store' && concerned(write))
        this.writes.set(id, { id, action: 'delete' });
    }
  }
}
