import { times } from '../support/dice.js';
import { pipeline } from './commands.js';
import { linear } from './growth.js';

const source = (make: (n: number) => string) => pipeline((n) => [['EVAL', make(n), 0]]);
const script = (body: string) => source((n) => `local n, t = ${n}, {} ${body}`);
const FILL = 'for i = 1, n do t[i] = i end';

export const scripts = linear({
  statements: [50_000, source((n) => `local x = 0 ${'if x >= 0 then x = x + 1 end '.repeat(n)}`)],
  'blocks with locals': [
    32_000,
    source((n) => 'do local x = 1 local f = function() return x end end '.repeat(n)),
  ],
  'branches of one if': [
    32_000,
    source((n) => `local x = 0 if x then ${'elseif x then '.repeat(n)} end`),
  ],
  'a constructor': [
    50_000,
    source((n) => `local t = {${times(n, (id) => `f${id} = 1, ${id}`).join()}}`),
  ],
  'a long literal': [
    4e6,
    source((n) => `return #"${'a\\n'.repeat(n >> 2)}" --[[${']'.padEnd(n)}]]`),
  ],
  'many scripts': [
    16_000,
    pipeline((n) =>
      times(n, (id) => [
        ['EVAL', `return ${id}`, 0],
        ['SCRIPT', 'LOAD', `return -${id}`],
      ]).flat(),
    ),
  ],
  'many libraries': [
    8000,
    pipeline((n) =>
      times(n, (id) => [
        'FUNCTION',
        'LOAD',
        `#!lua name=l${id}\nredis.register_function('f${id}', function() end)`,
      ]),
    ),
  ],
  'many arguments': [
    200_000,
    pipeline((n) => [['EVAL', 'return {KEYS, ARGV}', n, ...times(2 * n, String)]]),
  ],
  'calls to Redis': [
    100_000,
    script(
      "for i = 1, n do redis.call('rpush', 'k', i) end return redis.call('lrange', 'k', 0, -1)",
    ),
  ],
  'appends to a string': [
    500_000,
    script("local s = '' for i = 1, n do s = s .. 'x' end return #s"),
  ],
  'a stack': [
    500_000,
    script('for i = 1, n do table.insert(t, i) end for i = 1, n do table.remove(t) end'),
  ],
  'a list filled backwards': [
    200_000,
    script('for i = n, 1, -1 do t[i] = i end return #table.concat(t)'),
  ],
  'a walk by next': [
    200_000,
    script("for i = 1, n do t['k' .. i] = i end local k = next(t) while k do k = next(t, k) end"),
  ],
  'a sort of sorted and of equal items': [
    100_000,
    script(`${FILL} table.sort(t) table.sort(t, function() return false end)`),
  ],
  patterns: [
    300_000,
    script(
      "local s = ('ab '):rep(n) s:gsub('%a+', '<%0>') for _ in s:gmatch('%S+') do end s:match('^(.-)$') s:find('%b()')",
    ),
  ],
  'a walk by find and sub': [
    200_000,
    script("local s = ('é,'):rep(n) for i = 1, #s, 3 do s:sub(i, s:find(',', i, true)) end"),
  ],
  cjson: [200_000, script(`${FILL} cjson.decode(cjson.encode({t, ('\\n'):rep(n)}))`)],
  cmsgpack: [200_000, script(`${FILL} cmsgpack.unpack(cmsgpack.pack(t))`)],
  struct: [
    500_000,
    script("local format = ('x'):rep(n) struct.unpack(format, struct.pack(format))"),
  ],
});
