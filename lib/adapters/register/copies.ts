import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

/** The packages that open connections. All their versions are CommonJS. */
const CLIENTS = ['ioredis', 'iovalkey', 'redis', '@redis/client', '@node-redis/client'];

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+(?=[\\/])/;

/** What every loader's `module` has. */
export interface LoadedModule {
  readonly filename: string;
  readonly exports: object;
  require(path: string): object;
}

/** One installed copy of a client. */
interface Copy {
  readonly name: string;
  readonly version: string;
  readonly folder: string;
  /** The package's entry. */
  readonly main: string;
  isLoading?: boolean;
  /** The entry's module, if it has run since the outermost file began. */
  entry?: LoadedModule;
  refusal?: Error;
}

/** Knows the files of clients among all that are loaded, and redirects each copy as it loads. */
export class ClientCopies {
  readonly #redirect: (library: object) => void;
  readonly #linked = linkedClients(process.cwd());
  readonly #byFolder = new Map<string, Copy | undefined>();
  readonly #redirected = new WeakSet<object>();

  constructor(redirect: (library: object) => void) {
    this.#redirect = redirect;
  }

  /** The client that has this file. It goes by the manifest, since an alias renames the folder. */
  find(filename: string): Copy | undefined {
    if (!filename.endsWith('.js')) return undefined;
    const folder =
      PACKAGE_FOLDER.exec(filename)?.[0] ??
      this.#linked.find((linked) => filename.startsWith(linked + sep));
    if (folder === undefined) return undefined;
    if (!this.#byFolder.has(folder)) this.#byFolder.set(folder, clientIn(folder));
    return this.#byFolder.get(folder);
  }

  /**
   * Runs a file. If it is a client's, the copy is whole when the outermost of its files ends, and is
   * then redirected. Throws for a version that is not supported.
   */
  load(filename: string, module: LoadedModule, run?: () => unknown): unknown {
    const copy = this.find(filename);
    if (!copy) return run?.();
    if (filename === copy.main) copy.entry = module;
    if (copy.isLoading) return run?.();
    // A second attempt would trip over what the first has left, and hide the cause.
    if (copy.refusal) throw copy.refusal;
    copy.isLoading = true;
    try {
      const result = run?.();
      // An application may ask for an inner file, and never for the entry. If asking for that does
      // not run it, it has been redirected already, or the runner has put a mock in its place.
      if (!copy.entry) module.require(copy.main);
      if (copy.entry) this.#redirectOnce(copy, copy.entry.exports);
      return result;
    } finally {
      copy.isLoading = false;
      copy.entry = undefined;
    }
  }

  #redirectOnce(copy: Copy, library: object): void {
    if (this.#redirected.has(library)) return;
    try {
      this.#redirect(library);
    } catch (cause) {
      const refused = `keyloft/register refuses ${copy.name} ${copy.version}, in ${copy.folder}.`;
      copy.refusal = new Error(`${refused} ${(cause as Error).message}`, { cause });
      throw copy.refusal;
    }
    this.#redirected.add(library);
  }
}

/** Where the clients that `folder` can load really are. A linked one is in no node_modules. */
function linkedClients(folder: string): string[] {
  const here = CLIENTS.map((name) => join(folder, 'node_modules', name))
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path));
  return dirname(folder) === folder ? here : [...here, ...linkedClients(dirname(folder))];
}

function clientIn(folder: string): Copy | undefined {
  const manifest = join(folder, 'package.json');
  // Tools keep caches in node_modules, such as .vite and .prisma.
  if (!existsSync(manifest)) return undefined;
  const text = readFileSync(manifest, 'utf8');
  if (!CLIENTS.some((name) => text.includes(`"${name}"`))) return undefined;
  // Trimming drops a byte order mark, as Node does.
  const { name, version, main = 'index.js' } = JSON.parse(text.trim());
  return CLIENTS.includes(name) ? { name, version, folder, main: join(folder, main) } : undefined;
}
