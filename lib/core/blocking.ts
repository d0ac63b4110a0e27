import { numberRule, type Rule, type Rules } from './options.js';

/** The options of a blocking command. */
export interface BlockOptions {
  /** Milliseconds to wait before resolving to `null`. With 0, the default, there is no limit. */
  timeout?: number;
  /** Stops the wait, which then rejects with the signal's reason and takes nothing. */
  signal?: AbortSignal;
}

/** The rule for an `AbortSignal`, even one from another realm or a polyfill. */
export const signalRule: Rule = [
  'an AbortSignal',
  (signal) => typeof Object(signal).aborted === 'boolean' && 'addEventListener' in Object(signal),
];

export const blockRules: Rules<BlockOptions> = {
  timeout: /* @__PURE__ */ numberRule('a number of milliseconds, 0 or more', (ms) => ms >= 0),
  signal: signalRule,
};
