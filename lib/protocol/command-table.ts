import { isAscii } from '../encoding/bytes.js';
import { Command } from './command.js';
import { LINEAR } from './costs.js';
import { command, refused, type CommandGroup, type Descriptor } from './descriptor.js';
import { NO_KEYS } from './keys.js';
import type { Note } from './notes.js';
import { status } from './reply.js';
import { REDIS_7_0, type Version } from './versions.js';

/** A command's descriptor and those of its subcommands, by their full names. */
interface Entry<Db, Who> {
  readonly group: CommandGroup<Db, Who>;
  readonly descriptors: Map<string, Descriptor<Db, Who>>;
}

/**
 * The commands of a server. A table never changes, so servers that have the same commands can share
 * one. A test uses few of them, so each is built when it is first asked for.
 *
 * A container, such as CLIENT, needs no descriptor, and is given a HELP. One that is described as
 * `refused` is listed only in part, and the rest of its subcommands are refused in its name.
 */
export class CommandTable<Db = never, Who = never> {
  /** The groups that describe each command or its subcommands, for any version. */
  readonly #groupsOf = new Map<string, CommandGroup<Db, Who>[]>();
  /** By name in lower and upper case. */
  private readonly built = new Map<string, Command<Db, Who>>();
  readonly #needsMemory: (method: string) => boolean;
  /** The table that has the commands which this one does not describe. */
  #base: CommandTable<Db, Who> | undefined;
  /** The groups that its version has. */
  groups: readonly Pick<CommandGroup<Db, Who>, 'name' | 'categories'>[];

  /**
   * Takes from `groups` what `version` has. `needsMemory` says whether the typed method with a name
   * is refused while memory is short.
   */
  constructor(
    groups: readonly CommandGroup<Db, Who>[],
    needsMemory: (method: string) => boolean,
    readonly version: Version,
  ) {
    this.#needsMemory = needsMemory;
    const own = groups.filter((group) => version.has(group));
    this.groups = own;
    for (const group of own) {
      for (const name in group.descriptors) {
        const container = containerOf(name);
        const known = this.#groupsOf.get(container);
        if (known === undefined) this.#groupsOf.set(container, [group]);
        else if (known.at(-1) !== group) known.push(group);
      }
    }
  }

  /** A table with the commands of `groups` too. Each replaces any earlier one with its name. */
  with(groups: readonly CommandGroup<Db, Who>[]): CommandTable<Db, Who> {
    if (groups.length === 0) return this;
    const extended = new CommandTable<Db, Who>([], () => false, this.version);
    for (const group of groups) {
      for (const name of Object.keys(group.descriptors)) extended.#groupsOf.set(name, [group]);
    }
    extended.#base = this;
    extended.groups = [...this.groups, ...groups];
    return extended;
  }

  /**
   * The command called `name`; for a container, the subcommand that `args` begins with, if any.
   * @flatten
   */
  find(name: string, args: readonly string[] = []): Command<Db, Who> | undefined {
    const found = lookUp(this.built, name) ?? this.#build(name);
    if (found === undefined || found.subcommands.size === 0 || args.length === 0) return found;
    return (
      lookUp(found.subcommands, args[0]) ?? (found.subcommands.has('help') ? undefined : found)
    );
  }

  /** Every command and subcommand, the refused ones too. */
  all(): Command<Db, Who>[] {
    return [...new Set(this.#names())]
      .flatMap((name) => this.find(name) ?? [])
      .flatMap((found) => [found, ...new Set(found.subcommands.values())]);
  }

  /** The commands and subcommands that run. */
  supported(): Command<Db, Who>[] {
    return this.all().filter(({ isSupported }) => isSupported);
  }

  #names(): string[] {
    return [...(this.#base ? this.#base.#names() : []), ...this.#groupsOf.keys()];
  }

  #entryFor(container: string, groups: CommandGroup<Db, Who>[]): Entry<Db, Who> | undefined {
    let entry: Entry<Db, Who> | undefined;
    for (const group of groups) {
      for (const name in group.descriptors) {
        if (containerOf(name) !== container) continue;
        const descriptor = asIn(this.version, group.descriptors[name]);
        if (descriptor === undefined) continue;
        entry ??= { group, descriptors: new Map() };
        if (entry.descriptors.has(name)) throw new Error(`The command ${name} is described twice`);
        entry.descriptors.set(name, descriptor);
      }
    }
    return entry;
  }

  #build(typed: string): Command<Db, Who> | undefined {
    const groups = lookUp(this.#groupsOf, typed);
    if (groups === undefined) return this.#base?.find(typed);
    const name = typed.toLowerCase();
    const entry = this.#entryFor(name, groups);
    if (entry === undefined) return undefined;
    const own = entry.descriptors.get(name);
    const group = own ? entry.group : { ...entry.group, categories: [] };
    const built = this.#add(this.built, name, group, own ?? refused(-2, ''));

    const subcommands = [...entry.descriptors].filter(([full]) => full !== name);
    if (subcommands.length > 0 && (!own || own.handler)) {
      subcommands.push([`${name}|help`, helpFor(built)]);
    }
    for (const [full, descriptor] of subcommands.sort(([a], [b]) => (a < b ? -1 : 1))) {
      this.#add(built.subcommands, full, entry.group, descriptor);
    }
    if (!this.version.has(REDIS_7_0)) poolCategories(built);
    return built;
  }

  #add(
    to: Map<string, Command<Db, Who>>,
    name: string,
    group: CommandGroup<Db, Who>,
    descriptor: Descriptor<Db, Who>,
  ): Command<Db, Who> {
    const method = name.replace(/[._|](.)/g, (_, letter: string) => letter.toUpperCase());
    const added = new Command(name, group, descriptor, this.#needsMemory(method));
    const word = name.slice(name.indexOf('|') + 1);
    to.set(word, added).set(word.toUpperCase(), added);
    return added;
  }
}

/** Redis 6.2 has categories only for whole commands, so all of CLIENT is as dangerous as CLIENT KILL. */
function poolCategories(container: Command): void {
  const family = [container, ...container.subcommands.values()];
  const pooled = [...new Set(family.flatMap(({ categories }) => categories))];
  for (const member of family) member.categories = pooled;
}

function containerOf(name: string): string {
  const bar = name.indexOf('|');
  return bar < 0 ? name : name.slice(0, bar);
}

/** A descriptor as `version` has it, if it does. */
function asIn<Db, Who>(
  version: Version,
  descriptor: Descriptor<Db, Who>,
): Descriptor<Db, Who> | undefined {
  for (const note of descriptor.notes) {
    if (!version.has(note) || (note.dropped && version.has(note.dropped))) return undefined;
  }
  if (!descriptor.notes.some(({ holds }) => holds)) return descriptor;
  const notes = descriptor.notes.filter(({ holds }) => holds?.(version) ?? true);
  const { arity = descriptor.arity, flag = '' }: Note = Object.assign({}, ...notes);
  return { ...descriptor, arity, flags: `${descriptor.flags} ${flag}`, notes };
}

/** @inline */
function lookUp<Found>(byName: ReadonlyMap<string, Found>, name: string): Found | undefined {
  return byName.get(name) ?? (isAscii(name) ? byName.get(name.toLowerCase()) : undefined);
}

function helpFor(container: Command): Descriptor<unknown, unknown> {
  return command(2, 'loading stale', NO_KEYS, LINEAR, () =>
    [
      `${container.name.toUpperCase()} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`,
      ...container.supportedSubcommands.map(({ name }) => name.split('|')[1].toUpperCase()),
    ].map(status),
  );
}
