import type { Cost } from './costs.js';
import {
  FLAGS,
  type CommandGroup,
  type Descriptor,
  type Flag,
  type Handler,
} from './descriptor.js';
import type { KeySpec } from './keys.js';
import type { Note } from './notes.js';

let commandsMade = 0;

/**
 * A command or subcommand: its descriptor, with all that follows from it worked out. With no type
 * arguments, it is one that can be asked about but not run.
 */
export class Command<Db = never, Who = never> {
  /** A small number that no other command has. */
  readonly id = commandsMade++;
  readonly group: string;
  readonly arity: number;
  readonly flags: readonly Flag[];
  readonly keySpecs: readonly KeySpec[];
  readonly tips: readonly string[];
  /** Its ACL categories, in no order. */
  categories: readonly string[];
  readonly cost: Cost;
  /** It has none if it is refused, or is only a container. */
  readonly handler: Handler<Db, Who> | undefined;
  /** By name in lower and upper case. Only a container, such as CLIENT, has any. */
  readonly subcommands = new Map<string, Command<Db, Who>>();
  readonly isSubcommand: boolean;

  // The flags that nearly every call asks about.
  readonly needsMemory: boolean;
  readonly writes: boolean;
  /** Whether Redis would pass it on to replicas, so that it counts as a write. */
  readonly mayReplicate: boolean;
  readonly isScriptable: boolean;

  constructor(
    /** In lower case, and `container|name` for a subcommand. */
    readonly name: string,
    group: Pick<CommandGroup<Db, Who>, 'name' | 'categories'>,
    { arity, flags, keys, notes, handler }: Descriptor<Db, Who>,
    methodNeedsMemory: boolean,
  ) {
    this.group = group.name;
    this.arity = arity;
    this.keySpecs = [keys].flat();
    const given = flags.split(' ');
    if (methodNeedsMemory) given.push('denyoom');
    if (this.keySpecs.some(({ place }) => !place.fixed)) given.push('movablekeys');
    this.flags = FLAGS.filter((flag) => flag !== 'may_replicate' && given.includes(flag));
    this.tips = notes.flatMap(({ tips }) => tips ?? []);
    const { categories, estimate, amplifies, stepsPerCount }: Note = Object.assign({}, ...notes);
    this.categories = withImplied(categories ?? group.categories, this.flags);
    // One shape for every cost keeps a script's calls quick.
    this.cost = { estimate, amplifies, stepsPerCount };
    this.handler = handler;
    this.isSubcommand = name.includes('|');
    this.needsMemory = this.has('denyoom');
    this.writes = this.has('write');
    this.mayReplicate = this.writes || given.includes('may_replicate');
    this.isScriptable = !this.has('noscript');
  }

  /** Whether it runs, or any of its subcommands does. */
  get isSupported(): boolean {
    return this.handler !== undefined || this.supportedSubcommands.length > 0;
  }

  /** Those of its subcommands that run. */
  get supportedSubcommands(): Command<Db, Who>[] {
    return [...new Set(this.subcommands.values())].filter(({ handler }) => handler);
  }

  /** Whether any call of it can name a key. Shard channels are placed like keys, but are none. */
  get takesKeys(): boolean {
    return this.keySpecs.some(({ flags }) => !flags.includes('not_key'));
  }

  /** The first and last positions of the keys that do not move, and the step between them. */
  get keyPositions(): [first: number, last: number, step: number] {
    const runs = this.keySpecs.flatMap(({ place }) => place.fixed ?? []);
    return runs.length > 0 ? [runs[0].first, runs.at(-1)!.last, runs[0].step] : [0, 0, 0];
  }

  has(flag: Flag): boolean {
    return this.flags.includes(flag);
  }

  /** Whether `count` arguments may follow the command's name. A subcommand's name is one of them. */
  accepts(count: number): boolean {
    return this.arity > 0 ? count + 1 === this.arity : count + 1 >= -this.arity;
  }

  /** The keys among `args`, or `undefined` if the arguments are too malformed to tell. */
  keysIn(args: readonly string[]): string[] | undefined {
    let keys: string[] | undefined;
    for (const { place } of this.keySpecs) {
      const run = place.keysIn(args);
      if (run === undefined) return this.has('no_mandatory_keys') ? [] : undefined;
      keys = keys ? keys.concat(run) : run;
    }
    return keys ?? [];
  }

  /** Each key among `args`, with Redis's words for what this call does to it. */
  keyUsesIn(args: readonly string[]): [key: string, flags: string[]][] {
    return this.keySpecs.flatMap((spec) => {
      const flags = (spec.narrow?.(args) ?? spec).flags.filter((flag) => flag !== 'incomplete');
      return (spec.place.keysIn(args) ?? []).map((key): [string, string[]] => [key, flags]);
    });
  }
}

function withImplied(categories: readonly string[], flags: readonly Flag[]): string[] {
  const all = [...categories, flags.includes('fast') ? 'fast' : 'slow'];
  if (flags.includes('readonly') && !categories.includes('scripting')) all.push('read');
  if (flags.includes('admin')) all.push('admin', 'dangerous');
  return all.concat(
    flags.filter((flag) => flag === 'write' || flag === 'pubsub' || flag === 'blocking'),
  );
}
