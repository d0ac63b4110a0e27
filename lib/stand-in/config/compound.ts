// The settings that have a syntax of their own.

import { integer, parseBytes, type Setting } from './setting.js';

const CLIENT_CLASSES = ['normal', 'slave', 'pubsub'];

/** Pairs of seconds and changes. */
export const savePoints: Setting = {
  initial: '3600 1 300 100 60 10000',
  parse: (value, refuse) =>
    /^(?:0*[1-9]\d* \d+(?: (?!$)|$))*$/.test(value)
      ? value.replace(/\b0+\B/g, '')
      : refuse('Invalid save parameters'),
};

/** A hard limit, a soft one and its seconds, for each class of client. The others keep theirs. */
export const outputBufferLimits: Setting = {
  initial: 'normal 0 0 0 slave 268435456 67108864 60 pubsub 33554432 8388608 60',
  parse(value, refuse, current) {
    const complain = (what: string): never => refuse(`${what} in buffer limit configuration.`);
    const given = wordsOf(value);
    const limits = wordsOf(current);
    if (given.length % 4 !== 0) complain('Wrong number of arguments');
    for (let at = 0; at < given.length; at += 4) {
      const [name, hard, soft, seconds] = given.slice(at, at + 4);
      const index = CLIENT_CLASSES.indexOf(name.toLowerCase().replace(/^replica$/, 'slave'));
      if (index < 0) complain('Invalid client class specified');
      const numbers = [hard, soft, /^\d*$/.test(seconds) ? seconds : 'none'].map(
        (word) => parseBytes(word) ?? complain('Error in hard, soft or soft_seconds setting'),
      );
      limits.splice(4 * index + 1, 3, ...numbers.map(String));
    }
    return limits.join(' ');
  },
};

/** A number of bytes, or a percentage of `maxmemory`. */
export const clientMemory: Setting = {
  initial: '0',
  parse(value, refuse) {
    if (!/^\d+%$/.test(value)) {
      return String(parseBytes(value) ?? refuse('argument must be a memory or percent value'));
    }
    const percent = parseInt(value);
    if (percent > 100) refuse('percentage argument must be less or equal to 100');
    return percent === 0 ? '0' : `${percent}%`;
  },
};

/** Cycles a second, which Redis brings into range rather than refuse. */
export const frequency: Setting = {
  initial: '10',
  parse: (...given) => String(Math.min(Math.max(Number(integer(10).parse(...given)), 1), 500)),
};

function wordsOf(value: string): string[] {
  return value === '' ? [] : value.split(' ');
}
