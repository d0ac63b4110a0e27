import { scheduler } from 'node:timers/promises';
import { systemClock } from '../../core/clock.js';
import { Inspectable, SUMMARY } from '../../core/inspectable.js';
import { check, checkOptions, duration, positiveInteger } from '../../core/options.js';
import type { Rate, RateDecision } from '../../core/rate-limiter.js';
import { quotaKey, type Value } from '../../core/text.js';
import { commonRules, wholeMilliseconds } from '../options.js';
import { isCrossSlot, type Keeper, keeperOf } from './coordination/keeper.js';
import { REQUEST_DEADLINE, type RequestOptions } from './coordination/options.js';
import { askWindows, type Question } from './coordination/windows.js';
import { within } from './deadline.js';
import { type Driver, driverFor, type RedisClient } from './driver.js';
import { toId } from '../ids.js';

/** The options of a `RedisRateLimiter`. */
export interface RedisRateLimiterOptions extends Rate, RequestOptions {
  /** What the limiters that share their quotas have in common. */
  name: string;
}

/** The most questions for one script, which holds up the whole server while it runs. */
const BATCH_SIZE = 50;

interface Pending extends Question {
  readonly resolve: (decision: RateDecision) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Takes `cost` units of the quota at `key`, if they all fit. With `dryRun`, it only asks. It is for
 * a tier, which must work under any eviction policy, so it does its best under all of them.
 */
export async function takeFromWindow(
  driver: Driver,
  key: string,
  rate: Rate,
  cost: number,
  dryRun: boolean,
): Promise<RateDecision> {
  const question = { key, action: dryRun ? 'peek' : 'take', cost } as const;
  const [decision] = await askWindows(keeperOf(driver), rate, [question], false);
  return decision as RateDecision;
}

/**
 * A `RateLimiter` whose quotas are kept in Redis, for all the processes that use its `name`. Its
 * methods reject with the code `UNREACHABLE` if Redis does not answer, and with `UNSAFE_EVICTION` if
 * Redis's policy could evict the quotas.
 */
export class RedisRateLimiter extends Inspectable {
  readonly #keeper: Keeper;
  readonly #rate: Rate;
  readonly #prefix: string;
  readonly #deadline: number;
  readonly #pending: Pending[] = [];

  constructor(client: RedisClient, options: RedisRateLimiterOptions) {
    super();
    const required = { name: commonRules.name, limit: positiveInteger, window: duration };
    this.#keeper = keeperOf(driverFor(client));
    checkOptions(options, { ...required, deadline: wholeMilliseconds });
    for (const name of ['name', 'limit', 'window'] as const) {
      check(name, options[name], required[name]);
    }
    this.#rate = { limit: options.limit, window: options.window };
    this.#prefix = `keyloft:limiter:${encodeURIComponent(options.name)}:`;
    this.#deadline = options.deadline ?? REQUEST_DEADLINE;
  }

  /** Takes `cost` units of the quota of `key` if they all fit. A refusal takes nothing. */
  take(key: Value, cost = 1): Promise<RateDecision> {
    return this.#ask('take', key, cost);
  }

  /** Says whether `take` would be allowed, and takes nothing. */
  peek(key: Value, cost = 1): Promise<RateDecision> {
    return this.#ask('peek', key, cost);
  }

  /** Gives `key` its whole quota back. */
  async reset(key: Value): Promise<void> {
    await this.#ask('reset', key, 1);
  }

  /** @internal */
  [SUMMARY](): object {
    return { prefix: this.#prefix, ...this.#rate };
  }

  /** The questions of one turn share a script, and with it the check of the policy and a receipt. */
  #ask(action: Question['action'], name: Value, cost: number): Promise<RateDecision> {
    return new Promise((resolve, reject) => {
      check('cost', cost, positiveInteger);
      const key = this.#prefix + toId(quotaKey(name));
      if (this.#pending.push({ key, action, cost, resolve, reject }) > 1) return;
      void scheduler.yield().then(() => this.#dispatch(this.#pending.splice(0)));
    });
  }

  #dispatch(questions: Pending[]): void {
    const batches = new Map<number, Pending[]>();
    for (const question of questions) {
      const tag = this.#keeper.tagOf(question.key);
      const batch = batches.get(tag) ?? [];
      batches.set(tag, batch);
      if (batch.push(question) === BATCH_SIZE) void this.#send(batch.splice(0));
    }
    for (const batch of batches.values()) if (batch.length > 0) void this.#send(batch);
  }

  async #send(batch: Pending[]): Promise<void> {
    try {
      const request = askWindows(this.#keeper, this.#rate, batch, true);
      for (const [i, answer] of (await within(systemClock, this.#deadline, request)).entries()) {
        if (answer instanceof Error) batch[i].reject(answer);
        else batch[i].resolve(answer);
      }
    } catch (error) {
      // The server may have turned out to have slots, and refused the batch for spanning them.
      const tags = new Set(batch.map(({ key }) => this.#keeper.tagOf(key)));
      if (tags.size > 1 && isCrossSlot(error)) this.#dispatch(batch);
      else for (const { reject } of batch) reject(error);
    }
  }
}
