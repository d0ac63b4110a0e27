import { isDeepStrictEqual } from 'node:util';
import { check, oneOf } from '../../core/options.js';
import { realClock, StandIn, type StandInOptions } from '../../stand-in/index.js';

// On the global object, these outlive a reset of the module registry, and both builds see them.
const SHARED = /* @__PURE__ */ Symbol.for('keyloft.shared');
const GIVEN = /* @__PURE__ */ Symbol.for('keyloft.shared.options');
const DEFAULTS = /* @__PURE__ */ Symbol.for('keyloft.shared.defaults');

const scope = globalThis as {
  [SHARED]?: StandIn;
  [GIVEN]?: StandInOptions;
  [DEFAULTS]?: StandInOptions;
};

/** The options that each environment variable stands for. */
const VARIABLES: Record<string, (text: string) => object> = {
  KEYLOFT_CLOCK(text) {
    check('KEYLOFT_CLOCK', text, oneOf(['real', 'fakeable']));
    return { clock: text === 'real' ? realClock : undefined };
  },
  KEYLOFT_MAX_MEMORY: (text) => ({ maxMemory: numberOrText(text) }),
  KEYLOFT_NOTIFY_KEYSPACE_EVENTS: (notifyKeyspaceEvents) => ({ notifyKeyspaceEvents }),
  KEYLOFT_PASSWORD: (password) => ({ password }),
  KEYLOFT_POLICY: (policy) => ({ policy }),
  KEYLOFT_SEED: (text) => ({ seed: numberOrText(text) }),
  KEYLOFT_SERVER: (server) => ({ server }),
};

/**
 * The stand-in that `redirect` uses by default. There is one for each global scope, so for each test
 * file under vitest and Jest. It outlives a reset of the module registry.
 *
 * The first call creates it, with `options` over those of the `KEYLOFT_` environment variables. A
 * later call that gives other options throws.
 */
export function sharedStandIn(options?: StandInOptions): StandIn {
  if (scope[SHARED] === undefined) {
    scope[SHARED] = new StandIn(sharedOptions(options));
    scope[GIVEN] = options;
  } else if (options && !isDeepStrictEqual({ ...options }, { ...scope[GIVEN] })) {
    throw new Error(
      'The shared stand-in already exists with other options. ' +
        'Give them in the first call of sharedStandIn(), before any client connects.',
    );
  }
  return scope[SHARED];
}

/** `options` or those of the shared stand-in, over those of the environment, over the defaults. */
export function sharedOptions(options = scope[GIVEN]): StandInOptions {
  const fromEnvironment = Object.entries(VARIABLES).map(([name, read]) => {
    const text = process.env[name];
    return text ? read(text) : undefined;
  });
  return Object.assign({}, scope[DEFAULTS], ...fromEnvironment, options);
}

/** Sets the options that the shared stand-in will have unless it is told otherwise. */
export function setSharedDefaults(defaults: StandInOptions): void {
  scope[DEFAULTS] = defaults;
}

/** Text that is no number is passed on, for the option's own rule to accept or to quote. */
function numberOrText(text: string): number | string {
  return Number.isNaN(Number(text)) ? text : Number(text);
}
