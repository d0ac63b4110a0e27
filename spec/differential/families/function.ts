import { command, counted, mostly, optional, pick, flags, text } from '../arbitraries.js';
import { normalised, sorted } from '../comparisons.js';
import type { Family } from '../family.js';

const library = (name: string, body: string) => `#!lua name=${name}\n${body}`;
const register = (args: string) => `redis.register_function${args}`;

// Each has one function, because the order of several is unspecified. None passes nil to
// `redis.call`, after which FUNCTION FLUSH crashes Redis 8.0.2.
const libraries = [
  library('one', register('("echo", function(keys, args) return {keys, args} end)')),
  library('one', `local n = 0 ${register('("count", function() n = n + 1 return n end)')}`),
  library(
    'two',
    register('("ECHO", function(keys) return redis.call("incr", keys[1] or "k") end)'),
  ),
  library(
    'Two',
    register(`{function_name = "peek", description = "é", flags = {"allow-stale", "no-writes"},
      callback = function(keys, args) return redis.call(args[1] and "del" or "get", keys[1] or "k") end}`),
  ),
];

const badHeaders = [
  'return 1',
  '#!lua',
  '#!lua\n',
  '#!lua "\n',
  '#!lua name=a name=b\n',
  '#!lua name=a x=b\n',
  '#!js name=a\n',
  '#!js name=a-\n',
  '#!lua name=a-\n',
  '#!LUA NAME=a\n',
];
const badBodies = [
  'x x',
  'error("x")',
  'x = 1',
  'local a = {} a()',
  'redis.call("ping")',
  'redis.x = 1',
  ...[
    '()',
    '("a")',
    '("a", 1)',
    '({}, 1)',
    '("a-", function() end)',
    '{}',
    '{x = 1}',
    '{function_name = "a"}',
    '{function_name = {}}',
    '{callback = 1}',
    '{description = {}}',
    '{flags = 1}',
    '{flags = {"x"}}',
    '{[{}] = 1}',
  ].map(register),
  `for i = 1, 2 do ${register('("a", function() end)')} end`,
  `${register('("a", function() end)')} ${register('("A", function() end)')}`,
];

export const family: Family = {
  steps: [
    command('FUNCTION', 'LOAD', mostly(optional('REPLACE'), 'x'), pick(...libraries)),
    command(
      pick('FCALL', 'FCALL_RO'),
      pick('echo', 'Count', 'peek'),
      counted(text),
      optional(text),
    ),
    command(pick('FCALL', 'FCALL_RO'), pick('echo', 'count', 'peek'), 1, 'counter'),
    command('FUNCTION', 'LIST', flags('WITHCODE', ['LIBRARYNAME', pick('t*', 'one', 'x')])),
    command(
      'FUNCTION',
      pick(
        'STATS',
        'KILL',
        ['DELETE', pick('one', 'two', 'TWO')],
        ['FLUSH', optional(pick('ASYNC', 'SYNC', 'x'))],
      ),
    ),
  ],
  comparisons: { 'function|list': normalised((frame) => sorted(frame)) },
  regressions: {
    'libraries that do not load': [
      ...[...badHeaders, ...badBodies.map((body) => library('a', body))].map((source) => [
        'FUNCTION',
        'LOAD',
        source,
      ]),
      ['FUNCTION', 'STATS'],
    ],
    'subcommands in lower case': [
      ['FUNCTION', 'LOAD', libraries[3]],
      ['FUNCTION', 'list', 'libraryname', '[_-z]WO'],
      ['FUNCTION', 'flush', 'sync', 'sync'],
    ],
    'a failed replacement keeps the old library': [
      ['FUNCTION', 'LOAD', libraries[0]],
      ['FUNCTION', 'LOAD', 'REPLACE', library('one', 'x = 1')],
      ['FCALL', 'echo', 0, 'still here'],
    ],
    'what a function can see': [
      [
        'FUNCTION',
        'LOAD',
        library(
          'a',
          `local register = redis.register_function
          register('run', function(_, args) return loadstring(args[1], '@code')() end)
          register('Late', function() register('z', function() end) end)`,
        ),
      ],
      ['FCALL', 'late', 0],
      ['FCALL', 'run', 0, 'return KEYS'],
      [
        'FCALL',
        'run',
        0,
        'return {type(redis.register_function), type(redis.debug), cjson.encode(1)}',
      ],
    ],
  },
};
