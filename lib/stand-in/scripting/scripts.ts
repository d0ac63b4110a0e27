import { toByteString } from '../../encoding/bytes.js';
import { fail } from '../../engine/errors.js';
import { fieldOf } from '../../lua/hashing.js';
import type { Reply } from '../../protocol/reply.js';
import { REDIS_7_0 } from '../../protocol/versions.js';
import type { Server } from '../server/server.js';
import type { Dialect, Session } from '../session.js';
import { Interpreter, type Program } from './interpreter.js';
import { evalFields } from './redis-table.js';
import { sha1 } from './sha1.js';
import { readScript } from './shebang.js';

/** Redis keeps this many of the scripts that came by EVAL, and all that came by SCRIPT LOAD. */
const MOST_EVALUATED = 500;

const KEYS = /* @__PURE__ */ fieldOf('KEYS');
const ARGV = /* @__PURE__ */ fieldOf('ARGV');

interface Script extends Program {
  readonly release: () => void;
  readonly source: string;
  /** Whether Redis would have refused it, so that only Upstash's clients may find it. */
  readonly needsUpstash: boolean;
  /** When it last ran, by a count of all runs. */
  ranAt: number;
}

/** The script cache. A script is hashed and compiled once, however it is called. */
export class Scripts {
  private readonly server: Server<Session>;
  private interpreter: Interpreter | undefined;
  private readonly byDigest = new Map<string, Script>();
  private readonly bySource = new Map<string, Script>();
  /** The scripts that may be dropped. The least recently run goes first. */
  private readonly evictable = new Set<Script>();
  private runs = 0;

  constructor(server: Server<Session>) {
    this.server = server;
  }

  /** How many scripts there are. */
  get size(): number {
    return this.byDigest.size;
  }

  /** The script with this SHA-1 digest, in either case. @flatten */
  find(digest: string, dialect: Dialect): Script | undefined {
    return seenBy(dialect, this.byDigest.get(digest) ?? this.byDigest.get(digest.toLowerCase()));
  }

  /** The script for `source`, compiled if it is new. A new one that is `evictable` may oust another. */
  load(source: string, dialect: Dialect, evictable: boolean): Script {
    const known = seenBy(dialect, this.bySource.get(source));
    if (known) return known;
    const complaint = 'ERR Error compiling script (new function)';
    if (source.startsWith('#') && !this.server.version.has(REDIS_7_0)) {
      fail(`${complaint}: user_script:1: unexpected symbol near '#'`);
    }
    const { code, flags, needsUpstash } = readScript(source, dialect);
    const compiled = this.open().compile(code, '@user_script', complaint);
    const name = sha1(toByteString(source));
    const script = { name, source, flags, needsUpstash, ranAt: ++this.runs, ...compiled };
    this.byDigest.set(script.name, script);
    this.bySource.set(source, script);
    if (evictable && this.evictable.add(script).size > MOST_EVALUATED) {
      const oldest = [...this.evictable].reduce((a, b) => (b.ranAt < a.ranAt ? b : a));
      this.evictable.delete(oldest);
      this.byDigest.delete(oldest.name);
      this.bySource.delete(oldest.source);
      this.server.stats.evictedScripts++;
    }
    return script;
  }

  /** Runs a script of this cache, with KEYS and ARGV from the caller's `args`. @flatten */
  run(
    session: Session,
    script: Script,
    args: string[],
    keyCount: number,
    readOnly: boolean,
  ): Reply {
    script.ranAt = ++this.runs;
    // Loading the script made it.
    const interpreter = this.interpreter!;
    const { globals } = interpreter.vm;
    globals.setField(KEYS, interpreter.keysIn(args, keyCount));
    globals.setField(ARGV, interpreter.othersIn(args, keyCount));
    try {
      return interpreter.run(session, script, [], readOnly);
    } finally {
      script.release();
      globals.setField(KEYS, undefined);
      globals.setField(ARGV, undefined);
    }
  }

  /** Keeps the scripts, which clients remember sending, but not the state that they left. */
  reset(): void {
    this.interpreter?.resetLibraries();
  }

  /** Forgets every script, and whatever state they left in the libraries. */
  flush(): void {
    this.interpreter = undefined;
    this.byDigest.clear();
    this.bySource.clear();
    this.evictable.clear();
  }

  private open(): Interpreter {
    if (this.interpreter === undefined) {
      this.interpreter = new Interpreter(this.server, evalFields);
      // Unlike a library, which loads under globals of its own.
      this.interpreter.vm.globalsAreFinal = true;
    }
    return this.interpreter;
  }
}

/** @inline */
function seenBy(dialect: Dialect, script: Script | undefined): Script | undefined {
  return script?.needsUpstash && dialect !== 'upstash' ? undefined : script;
}
