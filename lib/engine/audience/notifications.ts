/**
 * A class of keyspace events, by its letter in Redis's `notify-keyspace-events`: generic, string,
 * list, set, hash, sorted set, expired, evicted, stream, module, new key and key miss.
 */
export type EventClass = 'g' | '$' | 'l' | 's' | 'h' | 'z' | 'x' | 'e' | 't' | 'd' | 'n' | 'm';

/** What the letter `A` stands for. */
const ALL = 'g$lshzxetd';

/** Whether `flags` is a valid `notify-keyspace-events` setting. */
export function areEventFlags(flags: unknown): boolean {
  return typeof flags === 'string' && /^[Ag$lshzxetdnKEm]*$/.test(flags);
}

/** `flags` with `A` spelled out. */
export function expandEventFlags(flags: string): string {
  return flags.replaceAll('A', ALL);
}
