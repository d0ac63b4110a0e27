import type { Rule } from '../../core/options.js';

/** Goes by shape: a stand-in may come from the other build, or from before a module reset. */
export const standInRule: Rule = [
  'a StandIn, from keyloft/stand-in',
  (value) =>
    typeof Object(value).connect === 'function' && typeof Object(value).goUp === 'function',
];

/** The error for a client version that would go round the stand-in. */
export function hookError(library: string): Error {
  return new Error(`This version of ${library} cannot be kept off the network, so it is refused`);
}
