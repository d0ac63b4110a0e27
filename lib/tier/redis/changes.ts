/** A change to one entry or its lease. With an `owner`, only the lease's holder may make it. */
export interface Write {
  readonly id: string;
  readonly action: 'store' | 'delete' | 'stale' | 'release' | 'renew';
  readonly owner?: string;
  readonly packed?: string;
  /** The ids of its tags. */
  readonly tags?: readonly string[];
  /** How long Redis keeps it. */
  readonly life?: number;
  /** How long before the end of its life it turns stale, and falls due for a refresh. */
  readonly stale?: number;
  readonly due?: number;
}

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

  /** About how many characters they come to. */
  length = 0;
  /** The ids that were stored: all of them, and by tag. Some may have been written over since. */
  #stored: string[] = [];
  #storedByTag: Map<string, string[]> | undefined;

  get size(): number {
    return this.tags.size + this.writes.size + this.added.size;
  }

  write(write: Write): void {
    const { id, action, packed = '' } = write;
    const followsWrite = action === 'stale' && (this.writes.get(id)?.action ?? action) !== action;
    this.writes.set(id, followsWrite ? { id, action: 'delete' } : write);
    this.length += id.length + packed.length;
    if (action !== 'store') return;
    this.#stored.push(id);
    for (const tag of write.tags!) {
      const ids = (this.#storedByTag ??= new Map<string, string[]>()).get(tag);
      if (ids) ids.push(id);
      else this.#storedByTag.set(tag, [id]);
    }
  }

  deleteTag(tag: string): void {
    this.tags.add(tag);
    this.length += tag.length;
    for (const id of this.#storedByTag?.get(tag) ?? []) {
      if (this.writes.get(id)?.tags?.includes(tag)) this.write({ id, action: 'delete' });
    }
    this.#storedByTag?.delete(tag);
  }

  clear(): void {
    this.cleared = true;
    for (const id of this.#stored) this.write({ id, action: 'delete' });
    this.#stored = [];
  }

  add(id: string): void {
    this.added.add(id);
    this.length += id.length;
  }

  /** Suspends the guards in place of naming what was added to them. */
  forgetAdditions(): void {
    this.suspendsGuard ||= this.added.size > 0;
    this.added.clear();
  }

  /** Clears everything in place of naming keys and tags. A key that is written joins the guards. */
  forgetInvalidations(): void {
    this.suspendsGuard ||= this.writes.size > 0;
    this.cleared ||= this.tags.size + this.writes.size > 0;
    this.tags.clear();
    this.writes.clear();
    this.#stored = [];
    this.#storedByTag = undefined;
    this.length = 0;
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

  /** Adds these, with a deletion for each store, to other changes. `into` is asked for each item. */
  copyInvalidations(into: () => Changes): void {
    if (this.cleared) into().clear();
    if (this.suspendsGuard) into().suspendsGuard = true;
    for (const tag of this.tags) into().deleteTag(tag);
    for (const write of this.writes.values()) {
      into().write(write.action === 'store' ? { id: write.id, action: 'delete' } : write);
    }
    for (const id of this.added) into().add(id);
  }
}
