import { double, record, type Reply } from '../../protocol/reply.js';
import { REDIS_7_2 } from '../../protocol/versions.js';
import { describeClient } from '../client-info.js';
import type { Server } from '../server/server.js';
import type { Session } from '../session.js';
import type { Denial } from './selector.js';

/** A refused call or login. Those that agree in all of this share an entry. */
interface Incident {
  readonly reason: Denial['reason'] | 'auth';
  readonly context: 'toplevel' | 'multi' | 'lua';
  readonly object: string;
  readonly username: string;
}

interface Entry {
  readonly incident: Incident;
  readonly id: number;
  readonly createdAt: number;
  count: number;
  updatedAt: number;
  client: string;
}

/** An incident joins one of so many newest entries, if that is no older than so many milliseconds. */
const GROUPING = { entries: 10, age: 60_000 };

/** What ACL LOG shows. */
export class AccessLog {
  /** The newest comes first. */
  #entries: Entry[] = [];
  #nextId = 0;

  constructor(private readonly server: Server<Session>) {}

  /** Notes what `session` was refused. */
  add(session: Session, incident: Incident): void {
    const { config, stats } = this.server;
    const { now } = session;
    stats.denials[incident.reason]++;
    const entry = this.#entries
      .slice(0, GROUPING.entries)
      .find((old) => now - old.updatedAt <= GROUPING.age && isSame(old.incident, incident)) ?? {
      incident,
      id: this.#nextId++,
      createdAt: now,
      count: 0,
      updatedAt: now,
      client: '',
    };
    entry.count++;
    entry.updatedAt = now;
    entry.client = describeClient(session.origin).trimEnd();
    const others = this.#entries.filter((old) => old !== entry);
    this.#entries = [entry, ...others].slice(0, Number(config.lookUp('acllog-max-len')));
  }

  /** The newest `count` entries. */
  show(count: number): Reply {
    const { engine, version } = this.server;
    return this.#entries.slice(0, Math.max(count, 0)).map((entry) =>
      record({
        count: entry.count,
        ...entry.incident,
        'age-seconds': double((engine.clock.now() - entry.updatedAt) / 1000),
        'client-info': entry.client,
        ...(version.has(REDIS_7_2) && {
          'entry-id': entry.id,
          'timestamp-created': entry.createdAt,
          'timestamp-last-updated': entry.updatedAt,
        }),
      }),
    );
  }

  reset(): void {
    this.#entries = [];
  }
}

function isSame(a: Incident, b: Incident): boolean {
  return (
    a.reason === b.reason &&
    a.context === b.context &&
    a.object === b.object &&
    a.username === b.username
  );
}
