// A script runs on three primaries, numbered 0 to 2, and on node 3, which is the first one's replica.

import { ManualClock } from '../../../lib/core/manual-clock.js';
import { StandInCluster, type Address } from '../../../lib/stand-in/index.js';
import { encodeCommand, parseFrames, show, type Argv, type Frame } from '../../support/resp.js';
import { sorted } from '../comparisons.js';

export const NODES = 4;
export const REPLICA = 3;

/** Connection `n` is to node `n % NODES`. Those from `NODES` up are for subscribing and blocking. */
export const CONNECTIONS = 2 * NODES;

/** A command, after the number of its connection. `@0` to `@3` stand for the ids of the nodes. */
export type Line = readonly [connection: number, ...argv: Argv];

/** In place of a command: the node goes down, and the others notice. */
export const CRASH = '@crash';

/** In place of a command: the nodes learn of the last change, as the stand-in's do at once. */
export const SETTLE = '@settle';

export interface Script {
  readonly title: string;
  readonly lines: readonly Line[];
}

/** A script, and what each connection got from the real cluster. */
export interface Recording extends Script {
  readonly replies: readonly (readonly string[])[];
}

/** What differs from one cluster to the next. */
export interface Identity {
  readonly id: string;
  readonly address: Address;
}

/** One reply, with the number of the line that brought it. */
export interface Received {
  readonly frame: Frame;
  readonly cause: number;
}

export const withIds = (argv: Argv, nodes: readonly Identity[]): Argv =>
  argv.map((word) => (/^@\d$/.test(String(word)) ? nodes[Number(String(word)[1])].id : word));

/** Runs `script` on a new stand-in. */
export function play({ lines }: Script): { received: Received[][]; nodes: Identity[] } {
  // A fourth node is all that the real cluster needs. Here every shard has a replica, or none does.
  const cluster = new StandInCluster({ replicas: 1, clock: new ManualClock(), seed: 1 });
  for (const spare of cluster.nodes.slice(NODES)) spare.goDown();
  let cause = 0;
  const received = Array.from({ length: CONNECTIONS }, (): Received[] => []);
  const links = received.map((replies, connection) =>
    cluster.nodes[connection % NODES].connect({
      onData(bytes) {
        const frames = parseFrames(Buffer.from(bytes).toString('latin1'));
        replies.push(...frames.map((frame) => ({ frame, cause })));
      },
    }),
  );
  for (const [connection, ...argv] of lines) {
    if (argv[0] === CRASH) cluster.nodes[connection].goDown();
    else if (argv[0] !== SETTLE)
      links[connection].write(encodeCommand(withIds(argv, cluster.nodes)));
    cause++;
  }
  return { received, nodes: cluster.nodes.slice(0, NODES) };
}

/** A reply as text that any cluster would give: nodes go by number, and keys are sorted. */
export function portable(frame: Frame, [, ...argv]: Line, nodes: readonly Identity[]): string {
  let text = show(argv[1] === 'GETKEYSINSLOT' ? sorted(frame) : frame);
  for (const [number, { id, address }] of nodes.entries()) {
    const place = new RegExp(
      `${address.host.replaceAll('.', '\\.')}(:| [:$])${address.port}\\b`,
      'g',
    );
    text = text.replaceAll(id, `@${number}`).replace(place, `node$1${number}`);
  }
  return text;
}

/** The replies on which the stand-in disagrees with `recording`, at most one for each connection. */
export function differencesFrom(recording: Recording): string[] {
  const { received, nodes } = play(recording);
  return received.flatMap((replies, connection) => {
    const real = recording.replies[connection];
    const ours = replies.map(({ frame, cause }) => portable(frame, recording.lines[cause], nodes));
    const at = [...ours, undefined].findIndex((reply, index) => reply !== real[index]);
    if (at < 0) return [];
    const cause = replies[at]?.cause ?? recording.lines.length;
    const context = recording.lines.slice(Math.max(cause - 5, 0), cause + 1);
    return [
      [
        `${recording.title}, connection ${connection}`,
        ...context.map((line) => `    ${JSON.stringify(line)}`),
        `  stand-in: ${ours[at]}`,
        `  Redis:    ${real[at]}`,
      ].join('\n'),
    ];
  });
}
