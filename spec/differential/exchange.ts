import { ManualClock } from '../../lib/core/manual-clock.js';
import { StandIn, type Link, type ServerName } from '../../lib/stand-in/index.js';
import {
  encodeCommand,
  endOfFrame,
  parseFrames,
  show,
  type Argv,
  type Frame,
} from '../support/resp.js';
import { RELAY } from './arbitraries.js';
import type { Comparison } from './comparisons.js';
import { CONNECTIONS, needsOthers, switchIn, withIds } from './connections.js';
import { stateComparisons } from './final-state.js';

/** Commands sent to an empty real server, and all that it sent back on each connection in turn. */
export interface Exchange {
  readonly title: string;
  readonly time: number;
  readonly commands: readonly Argv[];
  readonly wire: string;
}

/** The first reply of an exchange on which the stand-in and the real server disagree. */
export interface Difference {
  /** The command that the reply is to, or that caused it on another connection. */
  readonly argv: Argv;
  readonly ours: string;
  readonly real: string;
}

/** Commands that one connection sends with no other's in between. */
export interface Turn {
  readonly connection: number;
  /** A command has no `bytes` if they depend on the server's client ids. */
  readonly commands: { argv: Argv; bytes?: Buffer }[];
  readonly needsOthers: boolean;
  /** How many replies the connection has had by the end of the turn. */
  framesSoFar: number;
  /** Whether the last command got a reply. */
  isAnswered: boolean;
}

interface Client {
  readonly link: Link;
  /** Each reply's bytes, with the place in `commands` of the one that was running. */
  readonly replies: { wire: string; cause: number }[];
}

/** The clock moves by these steps until a command replies. One that still blocks is left to wait. */
const WAITS = [1, 9, 40];

/** The most milliseconds that the real server may have taken over a recorded exchange. */
export const RECORDED_SPAN = 500;

const IDS = Array.from({ length: CONNECTIONS }, (_, number) => number + 1);

/** A new stand-in, and a record of what its connections have sent and received. */
export class Trial {
  readonly standIn: StandIn;
  readonly commands: Argv[] = [];
  readonly turns: Turn[] = [];
  readonly #clock: ManualClock;
  readonly #clients: Client[] = [];
  #connection = 0;
  #turn: Turn | undefined;

  constructor(
    readonly time: number,
    readonly server?: ServerName,
  ) {
    this.#clock = new ManualClock(time);
    this.standIn = new StandIn({ clock: this.#clock, seed: 1, server });
    this.#connect();
  }

  /** How many replies each connection has had. */
  get frameCounts(): number[] {
    return this.#clients.map(({ replies }) => replies.length);
  }

  run(commands: readonly Argv[]): this {
    for (const argv of commands) {
      this.commands.push(argv);
      const isShared = needsOthers(argv);
      while (isShared && this.#clients.length < CONNECTIONS) this.#connect();
      const next = switchIn(argv);
      if (next === undefined) this.#send(argv, isShared);
      else [this.#connection, this.#turn] = [next, undefined];
    }
    return this;
  }

  /**
   * How far apart the clocks can have been, if the real server had finished by `end`. Both began at
   * `time`, and neither has gone back.
   */
  driftUntil(end: number): number {
    return Math.max(end, this.#clock.now()) - this.time + 1;
  }

  /** The first difference from `wire`, which is all that the real server sent. */
  differenceFrom(
    wire: string,
    special: Record<string, Comparison>,
    drift: number,
  ): Difference | undefined {
    // Debian has no Redis 8.4, so 8.6 answers for it.
    if (this.server === 'redis@8.4')
      wire = wire.replaceAll(/(?<=version\r\n\$5\r\n)8\.6\.\d/g, '8.4.0');
    const comparisons = { ...stateComparisons, ...special };
    let at = 0;
    for (const { replies } of this.#clients) {
      let queued: Argv[] = [];
      for (const { wire: ours, cause } of replies) {
        const argv = this.commands[cause];
        const real = wire.startsWith(ours, at) ? ours : wire.slice(at, endOfFrame(wire, at));
        at += real.length;
        if (ours === '+QUEUED\r\n') queued.push(argv);
        else if (ours === '+OK\r\n' && /^multi$/i.test(String(argv[0]))) queued = [];
        if (ours === real) continue;
        const [[ourFrame], [realFrame]] = [ours, real].map(parseFrames);
        const difference = differ(argv, ourFrame, realFrame, {
          comparisons,
          queued,
          drift,
          server: this.server,
        });
        if (difference) return difference;
      }
    }
    const [extra] = parseFrames(wire.slice(at));
    return extra && { argv: ['(after the last reply)'], ours: show(undefined), real: show(extra) };
  }

  #connect(): void {
    this.#turn = undefined;
    const replies: Client['replies'] = [];
    const onData = (bytes: Uint8Array): void => {
      const wire = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
      for (let at = 0, end; (end = endOfFrame(wire, at)) >= 0; at = end) {
        replies.push({ wire: wire.slice(at, end), cause: this.commands.length - 1 });
      }
    };
    this.#clients.push({ link: this.standIn.connect({ onData }), replies });
  }

  #send(argv: Argv, hasIds: boolean): void {
    const connection = this.#connection;
    const { link, replies } = this.#clients[connection];
    const before = replies.length;
    const bytes = encodeCommand(hasIds ? withIds(argv, IDS) : argv);
    link.write(bytes);
    for (const wait of WAITS) if (replies.length === before) this.#clock.advance(wait);

    if (!this.#turn) {
      this.#turn = {
        connection,
        commands: [],
        needsOthers: this.#clients.length > 1,
        framesSoFar: 0,
        isAnswered: false,
      };
      this.turns.push(this.#turn);
    }
    this.#turn.commands.push({ argv, bytes: hasIds ? undefined : bytes });
    this.#turn.framesSoFar = replies.length;
    this.#turn.isAnswered = replies.length > before;
  }
}

interface Context {
  readonly comparisons: Record<string, Comparison>;
  /** The commands of the connection's latest transaction. */
  readonly queued: readonly Argv[];
  readonly drift: number;
  /** Another server than the default need not word an error in the same way. */
  readonly server: ServerName | undefined;
}

/** `show`, without the time and the address in a line from MONITOR, or the client id in a push. */
function portable(frame: Frame | undefined): string {
  return show(frame).replace(
    /^\+"\d+\.\d{6} (\[\d+ )(?:127\.0\.0\.1:\d+)?|(?<=^>\[\$tracking-redir-broken :)\d+/,
    '$1',
  );
}

function differ(
  argv: Argv,
  ours: Frame,
  real: Frame | undefined,
  context: Context,
): Difference | undefined {
  if (portable(ours) === portable(real)) return undefined;
  if (context.server && ours.type === '-' && real?.type === '-') return undefined;
  const meant = argv[1] === RELAY ? argv.slice(3) : argv;
  const name = String(meant[0]).toLowerCase();
  const { comparisons, queued } = context;
  if (name === 'exec' && ours.items && ours.items.length === real?.items?.length) {
    return ours.items
      .map((item, i) => differ(queued[i], item, real.items![i], context))
      .find(Boolean);
  }
  const comparison = comparisons[`${name}|${meant[1]}`.toLowerCase()] ?? comparisons[name];
  const comparable = real && ours.type !== '-' && real.type !== '-' && ours.type !== '>';
  if (comparable && comparison?.(ours, real, meant, context.drift)) return undefined;
  return { argv, ours: show(ours), real: show(real) };
}
