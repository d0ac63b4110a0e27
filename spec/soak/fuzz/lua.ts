import assert from 'node:assert/strict';
import { StandIn } from 'keyloft/stand-in';
import type { Dice } from '../support/dice.js';
import { assertOurWords, fuzzer, lazily, refusal, type Verdict } from './fuzzer.js';
import { babble, EDGE_DIGITS, garble, mutate, toBytes } from './mutate.js';
import { frozen } from './soundness.js';

// One stand-in serves every case, so that a failure which left it unusable would show in the next.
const redis = lazily(
  () => new StandIn({ ...frozen(), scriptLimits: { steps: 300_000, bytes: 2 ** 25 } }),
);

const PRELUDE = `
  local function same(a, b)
    if type(a) ~= 'table' or type(b) ~= 'table' then return a == b or (a ~= a and b ~= b) end
    for key, value in pairs(a) do if not same(value, b[key]) then return false end end
    for key in pairs(b) do if a[key] == nil then return false end end
    return true
  end
  local function check(holds, problem) if not holds then error('UNSOUND: ' .. problem) end end
`;

/** Runs a script that fails with Lua's error at bad input, and by `check` at a wrong result. */
function run(script: string, ...args: string[]): Verdict {
  try {
    redis().call('EVAL', toBytes(PRELUDE + script), 0, ...args.map(toBytes));
    return 'accepted';
  } catch (error) {
    if (String(error).includes('UNSOUND')) throw error;
    return refusal(error, 'ERR');
  }
}

const words = (text: string) => text.split(' ');

const PATTERN_TOKENS = words(
  'a b . %a %d %s %W %z %b() %b %f[%w] %f %1 %2 %0 % ( ) () [ ] [^ [a-c] [%]] - * + ? ^ $ \0',
);
const PATTERNS = words(
  '^(%a+)%s*=%s*(%d+)$ (a*(.)%w(%s*)) %b() %f[%w]%w+ ([ab])%1 [^%s]-b ()a?() .-.-.-c',
);
const SUBJECTS = ['', 'key = 12', 'aab (a(b)c) bba', '\0\xff]', 'a'.repeat(300), '('.repeat(300)];

export const luaPatterns = fuzzer(
  30_000,
  (dice) => [
    dice.pick(SUBJECTS),
    garble(dice, dice.pick(PATTERNS), PATTERN_TOKENS),
    babble(dice, words('%0 %1 %2 %% % x'), 3),
    dice.oneIn(4) ? dice.pick(EDGE_DIGITS) : '1',
  ],
  (args) =>
    run(
      `local text, pattern, replacement, from = unpack(ARGV)
      local first, last, capture = text:find('' .. pattern)
      if first then check(first >= 1 and last >= first - 1 and last <= #text, 'find is out of range') end
      -- Without a special character, find looks for the bytes, where match stops at a zero.
      if pattern:find('^[^%z)]*$') then
        check(text:match(pattern) == (first and (capture or text:sub(first, last))), 'match and find differ')
      end
      check(text:gsub(pattern, '%0') == text, 'gsub lost text')
      for _ in text:gmatch(pattern) do end
      text:gsub(pattern, replacement)
      text:find(pattern, from)`,
      ...args,
    ),
);

function anyJson(dice: Dice, depth = 3): unknown {
  const text = () => dice.pick(['', 'a', 'é😀', '"\\/\b\n\0\x7f', '__proto__', '1']);
  const child = () => anyJson(dice, depth - 1);
  if (depth === 0 || dice.oneIn(4))
    return dice.pick([text(), true, false, null, 0, -12, 0.25, 1e21]);
  if (dice.oneIn(2)) return [child(), ...dice.some(3, child)];
  return Object.fromEntries(dice.some(3, () => [text(), child()]));
}

const JSON_TOKENS = words(
  '[ ] { } {"a": , : " \\ \\u \\ud83d \\ude00 \\u0000 - . e E+ 0x null true nan inf 1',
);

export const cjson = fuzzer(
  50_000,
  (dice) => {
    const valid = JSON.stringify(anyJson(dice));
    return { valid, garbled: garble(dice, Buffer.from(valid).toString('latin1'), JSON_TOKENS) };
  },
  ({ valid, garbled }) => {
    const echo = redis().call('EVAL', 'return cjson.encode(cjson.decode(ARGV[1]))', 0, valid);
    assert.deepEqual(JSON.parse(echo as string), JSON.parse(valid), 'Valid JSON was changed');
    // The first encoding rounds numbers, so the second is the one that must change nothing.
    return run(
      `local value = cjson.decode(cjson.encode(cjson.decode(ARGV[1])))
      check(same(value, cjson.decode(cjson.encode(value))), 'a round trip changed it')`,
      garbled,
    );
  },
);

const MSGPACK_TOKENS = [
  '\x81\x91\x92\xa1\xc0\xc1\xc3\xc4\xca\xcb\xcc\xcf\xd0\xd3\xd9\xda\xdb\xdc\xdd\xde\xdf'.split(''),
  ['\xdd\x7f\xff\xff\xff', '\xdf\xff\xff\xff\xff', '\xdb\xff\xff\xff\xff', '\x81\xc0', '\x81\x01'],
].flat();
const PACK_AS_HEX = `return (cmsgpack.pack(cjson.decode(ARGV[1]), 2^40, -200):gsub('.',
  function(byte) return ('%02x'):format(byte:byte()) end))`;

export const cmsgpack = fuzzer(
  30_000,
  (dice) => {
    const hex = redis().call('EVAL', PACK_AS_HEX, 0, JSON.stringify(anyJson(dice))) as string;
    const packed = garble(dice, Buffer.from(hex, 'hex').toString('latin1'), MSGPACK_TOKENS);
    return [packed, dice.oneIn(4) ? dice.pick(EDGE_DIGITS) : '0'];
  },
  (args) =>
    run(
      `local value = cmsgpack.unpack(ARGV[1])
      if type(value) ~= 'table' then
        check(same(value, (cmsgpack.unpack(cmsgpack.pack(value)))), 'a round trip changed it')
      end
      check(pcall(cmsgpack.unpack, cmsgpack.pack(value)), 'it packs what it cannot unpack')
      cmsgpack.unpack_one(ARGV[1], ARGV[2])
      cmsgpack.unpack_limit(ARGV[1], 2, ARGV[2])`,
      ...args,
    ),
);

const FORMAT_TOKENS = words('< > ! !4 !3 b B h H l L T i I i3 I8 i33 f d x s c c0 c2 0 2147483647');

export const struct = fuzzer(
  60_000,
  (dice) => [
    garble(dice, dice.pick(words('>I2i4 <!4bhd Bc0s c2xf !8bl')), FORMAT_TOKENS),
    babble(dice, ['\0', '\x02', 'abcd', '\xff\xff\xff\xff'], 20),
    dice.oneIn(4) ? dice.pick(EDGE_DIGITS) : '1',
  ],
  (args) =>
    run(
      `local format, data, from = unpack(ARGV)
      local isSized, size = pcall(struct.size, format)
      local isPacked, packed = pcall(struct.pack, format, from, 12, 34, 56, 78, 90)
      if isSized and isPacked then check(#packed == size, 'size and pack differ') end
      local values = {struct.unpack(format, data, from)}
      if from == '1' then check(values[#values] <= #data + 1, 'unpack read past the end') end`,
      ...args,
    ),
);

const SOURCE_TOKENS = words(
  '( ) { } [[ ]] [=[ -- " \\ ... .. # - ^ = , ; : . 0x 1e not end do function() return break local x nil',
).map((token) => `${token} `);
const SOURCES = [
  'local t = {1, 2, x = "a\\65", [3] = {}} for k, v in pairs(t) do t[k] = nil end return #t',
  'local function f(n, ...) if n < 1 then return select("#", ...) end return f(n - 1, n, ...) end return f(9)',
  'local s = "" for i = 1, 10, 2 do s = s .. i % 3 end repeat s = s:sub(2) until #s < 2 return s',
  'return ("%5.2f %q %d"):format(1.5, ("x"):rep(3), 7), table.concat({1, 2}, ",", 1, 2), unpack({}, 1, 2)',
  'local t = setmetatable({3, 1}, {__index = function(_, k) return k end}) table.sort(t) table.insert(t, 1, 2) return t[9]',
];

export const luaSource = fuzzer(
  20_000,
  (dice) => mutate(dice, dice.pick(SOURCES), SOURCE_TOKENS),
  (source) => {
    try {
      assertOurWords(String(redis().call('EVAL', toBytes(source), 0)));
      return 'accepted';
    } catch (error) {
      return refusal(error, 'ERR');
    }
  },
);
