import { fail } from '../../engine/errors.js';
import { compileGlob } from '../../encoding/glob.js';
import { serversWith } from './availability.js';
import { consultedSettings, fixedSettings, inertSettings, protectedSettings } from './inert.js';
import { liveSettings, type Configurable, type LiveSetting } from './live.js';
import { text, type Setting } from './setting.js';

/** A setting under one of its names. */
interface Entry {
  /** The name under which its value is kept. */
  readonly key: string;
  readonly setting: Setting | LiveSetting;
}

let table: Map<string, Entry> | undefined;

/** Every setting, by each of its names. */
function entries(): Map<string, Entry> {
  if (table) return table;
  table = new Map();
  const fixed = Object.entries(fixedSettings).map(([key, initial]): [string, Setting] => [
    key,
    text(initial),
  ]);
  for (const [key, setting] of [
    ...Object.entries({ ...liveSettings(), ...consultedSettings(), ...inertSettings() }),
    ...fixed,
  ]) {
    const entry = { key, setting };
    table.set(key, entry).set(formerName(key), entry);
  }
  table.set('commandlog-execution-slower-than', table.get('slowlog-log-slower-than')!);
  table.set('commandlog-slow-execution-max-len', table.get('slowlog-max-len')!);
  return table;
}

/** The name that older versions of Redis used, which it still accepts. */
function formerName(name: string): string {
  if (name === 'busy-reply-threshold') return 'lua-time-limit';
  if (name.endsWith('-cpulist')) return name.replaceAll('-', '_');
  if (/^set-|announced|full-sync|disk|migration/.test(name)) return name;
  return name.replace('listpack', 'ziplist').replace('replica', 'slave');
}

/** One server's settings, as CONFIG GET and CONFIG SET see them. */
export class Config {
  /** The settings of all the servers on its engine, which see each other's changes to it. */
  sharers: readonly Config[] = [this];
  readonly #server: Configurable;
  /** What CONFIG SET has been given. */
  readonly #values = new Map<string, string>();
  /** What each live setting was before CONFIG SET first changed it. */
  readonly #originals = new Map<LiveSetting, string>();

  constructor(server: Configurable) {
    this.#server = server;
  }

  /** The names and values that match any of `patterns`. A plain name comes back as it was given. */
  get(patterns: readonly string[]): Map<string, string> {
    const found = new Map<string, [string, string]>();
    for (const pattern of patterns) {
      const isGlob = /[*?[]/.test(pattern);
      const matches = compileGlob(pattern.toLowerCase());
      for (const [name, entry] of entries()) {
        if (!matches(name) || found.has(name) || !this.#knows(name)) continue;
        found.set(name, [isGlob ? name : pattern, this.#read(entry)]);
      }
    }
    return new Map(found.values());
  }

  /** The value of the setting called `name`, which must exist. */
  lookUp(name: string): string {
    return this.#read(entries().get(name)!);
  }

  /** Changes all of the settings, or none. */
  set(changes: readonly (readonly [name: string, value: string])[]): void {
    const chosen = new Map<string, Entry>();
    for (const [name] of changes) {
      const entry =
        (this.#knows(name.toLowerCase()) ? entries().get(name.toLowerCase()) : undefined) ??
        fail(`ERR Unknown option or number of arguments for CONFIG SET - '${name}'`);
      if (protectedSettings.includes(entry.key)) refuse(name, "can't set protected config");
      if (entry.key in fixedSettings) refuse(name, "can't set immutable config");
      if (chosen.has(name.toLowerCase())) refuse(name, 'duplicate parameter');
      chosen.set(name.toLowerCase(), entry);
    }
    const parsed = [...chosen.values()].map((entry, i) => {
      const [name, value] = changes[i];
      const complain = (why: string): never => refuse(name.toLowerCase(), why);
      return { entry, value: entry.setting.parse(value, complain, this.#read(entry)) };
    });
    for (const { entry, value } of parsed) this.#write(entry, value);
  }

  /** Undoes every CONFIG SET. */
  reset(): void {
    for (const [setting, value] of this.#originals) setting.write(this.#server, value);
    this.#originals.clear();
    this.#values.clear();
  }

  #knows(name: string): boolean {
    return this.#server.version.has(serversWith(name));
  }

  #read({ key, setting }: Entry): string {
    const given = this.#values.get(key) ?? setting.initial;
    if (!('read' in setting)) return given;
    // The engine holds a number beyond 2^53 rounded.
    const held = setting.read(this.#server);
    return held === Number(given) ? given : String(held);
  }

  #write(entry: Entry, value: string): void {
    const { key, setting } = entry;
    if ('write' in setting) {
      for (const config of this.sharers) {
        if (!config.#originals.has(setting)) config.#originals.set(setting, config.#read(entry));
      }
      setting.write(this.#server, value);
    }
    this.#values.set(key, value);
  }
}

function refuse(name: string, reason: string): never {
  fail(`ERR CONFIG SET failed (possibly related to argument '${name}') - ${reason}`);
}
