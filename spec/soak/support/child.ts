// The process that runs one part. It goes on after a failure, to report each distinct one.

import { setImmediate } from 'node:timers/promises';
import { inspect } from 'node:util';
import { scramble } from '../../../lib/core/random.js';
import { parts } from '../parts.js';
import { Dice } from './dice.js';
import { cpuSeconds, type Order, repeatCommand, secondsAllowed } from './part.js';
import { startWatchdog } from './watchdog.js';

const MOST_REPORTS = 20;
const LONGEST_REPORT = 2500;
const LONGEST_INPUT = 200;

const order: Order = JSON.parse(process.argv[2]);
const { name, seed, scale, only } = order;
const part = parts[name];
const repeat = repeatCommand({ name, seed, scale });
const current = await startWatchdog(part.megabytes, secondsAllowed(part, scale), repeat);
const outcomes = new Map<string, number>();
const reported = new Set<string>();

let number = 0;
for (const [title, check] of part.cases(scale)) {
  current[0] = ++number;
  if (only !== undefined && only !== number) continue;
  // Whatever has been given a `WeakRef` stays alive until the event loop turns.
  await setImmediate();
  try {
    const outcome = (await check(new Dice(scramble(seed) + number), scale)) ?? 'passed';
    outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
  } catch (error) {
    report(title, error);
    if (reported.size === MOST_REPORTS) break;
  }
}

if (reported.size > 0) process.exit(1);
if (outcomes.size === 0) throw new Error(`${name} has no case ${only}`);
const unreached = part.outcomes?.find((outcome) => !outcomes.has(outcome));
if (unreached && only === undefined) throw new Error(`No case of ${name} was ${unreached}`);

const counts = [...outcomes].map(([outcome, count]) => `${count} ${outcome}`).join(', ');
const megabytes = Math.round(process.resourceUsage().maxRSS / 1024);
console.log(`ok   ${name}: ${counts} (${cpuSeconds().toFixed(1)} s, ${megabytes} MB)`);

function report(title: string, error: unknown): void {
  const { stack = inspect(error), input } = Object(error) as { stack?: string; input?: unknown };
  const kind = title + stack.split('\n')[0].replace(/\d+/g, '').slice(0, 80);
  if (reported.has(kind)) return;
  reported.add(kind);
  console.log(`${name}, ${title}: ${stack.slice(0, LONGEST_REPORT)}`);
  if (input !== undefined) {
    // A case that runs alone shows all of its input.
    const maxStringLength = only === undefined ? LONGEST_INPUT : Infinity;
    console.log(`  input: ${inspect(input, { depth: 4, breakLength: Infinity, maxStringLength })}`);
  }
  console.log(`  ${repeatCommand({ ...order, only: number })}`);
}
