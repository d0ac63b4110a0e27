import { compareBytes } from '../../encoding/order.js';
import { toText } from '../../engine/arguments.js';
import { fail } from '../../engine/errors.js';
import type { CommandTable } from '../../protocol/command-table.js';
import { REDIS_7_0 } from '../../protocol/versions.js';
import { hasSpace } from './selector.js';
import { User } from './user.js';

/** Who may connect to a new server. */
export interface AccessOptions {
  /** What connections must give to AUTH or HELLO, as the default user. */
  password?: string;
  /** Users by name, each with the rules of ACL SETUSER, such as `'on >secret ~app:* +@all'`. */
  users?: Readonly<Record<string, string | readonly string[]>>;
  /**
   * Lets any name and password log in as the default user, for as long as the server has no
   * password and no other user. Code with production's credentials can then connect unchanged.
   * If the user that a connection named is set up later, the connection is held to its rules.
   */
  acceptAnyCredentials?: boolean;
}

const DEFAULT = 'default';

/** The users of one server. */
export class Users {
  /** Whom a connection is until it logs in. */
  readonly default = User.unrestricted(DEFAULT);
  readonly #server: { readonly commands: CommandTable };
  readonly #options: AccessOptions;
  readonly #others = new Map<string, User>();
  /** Those that `reset` has removed. Their connections are theirs again if they are made again. */
  readonly #retired = new Map<string, User>();
  #password = '';
  /** Whether a new user has every channel: the setting `acl-pubsub-default`. */
  allChannels: boolean;

  constructor(server: { readonly commands: CommandTable }, options: AccessOptions) {
    this.#server = server;
    this.#options = options;
    this.allChannels = !server.commands.version.has(REDIS_7_0);
    this.#setUp();
  }

  /** The setting `requirepass`, which replaces the default user's passwords. */
  get password(): string {
    return this.#password;
  }

  set password(password: string) {
    this.default.setPassword((this.#password = password));
  }

  /** Whether any credentials will do, since the test has set up none. */
  get acceptsAnyone(): boolean {
    return (
      this.#options.acceptAnyCredentials === true && this.default.isOpen && this.#others.size === 0
    );
  }

  find(name: string): User | undefined {
    return name === DEFAULT ? this.default : this.#others.get(name);
  }

  /** Every user, in order of name. */
  list(): User[] {
    return [this.default, ...this.#others.values()].sort((a, b) => compareBytes(a.name, b.name));
  }

  /** Creates a user or changes one, or fails and does neither. */
  set(name: string, rules: readonly string[]): void {
    if (hasSpace(name)) fail("ERR Usernames can't contain spaces or null characters");
    const { allChannels } = this;
    const known = this.find(name);
    const user = known ?? new User(name, allChannels);
    user.apply(rules, { commands: this.#server.commands, allChannels });
    if (known) return;
    const added = Object.assign(this.#retired.get(name) ?? user, user);
    this.#retired.delete(name);
    this.#others.set(name, added);
  }

  /** Removes users, and returns those that there were. */
  delete(names: readonly string[]): User[] {
    if (names.includes(DEFAULT)) fail("ERR The 'default' user cannot be removed");
    const found = [...new Set(names)].flatMap((name) => this.#others.get(name) ?? []);
    for (const { name } of found) this.#others.delete(name);
    return found;
  }

  /** Goes back to the users that the server began with. The others' connections keep their rules. */
  reset(): void {
    Object.assign(this.default, User.unrestricted(DEFAULT));
    for (const [name, user] of this.#others) this.#retired.set(name, user);
    this.#others.clear();
    this.#setUp();
  }

  #setUp(): void {
    const { password = '', users = {} } = this.#options;
    this.password = toText(password);
    for (const [name, rules] of Object.entries(users)) {
      this.set(toText(name), (typeof rules === 'string' ? rules.split(/\s+/) : rules).map(toText));
    }
  }
}
