import fc from 'fast-check';
import { between } from '../arbitraries.js';
import type { Family } from '../family.js';
import { corpus, evaluate, joined, lua, SHOW, words } from '../lua/scripts.js';

// Random programs over a few variables. Most operands are numbers, so that most programs run on.
// They have no way to reach NaN or -0, which C prints differently from one machine to the next.
const { block } = fc.letrec<Record<string, string>>((tie) => {
  const nested = (leaf: fc.Arbitrary<string>, ...others: fc.Arbitrary<string>[]) =>
    fc.oneof(
      { maxDepth: 3 },
      { weight: 3, arbitrary: leaf },
      ...others.map((arbitrary) => ({ weight: 1, arbitrary })),
    );
  const [value, body] = [tie('value'), tie('block')];
  const name = words('a b c');
  const values = joined(value, 3, ', ');
  return {
    value: nested(
      words(`a b c a b c a b c 1 2 3 0.5 7 '4' t[1] t.k #t ... nil`),
      lua`${value} ${words('+ - + - and or')} ${value}`,
      lua`pass(${value} ${words('< <= > >= == ~=')} ${value} and ${value} or ${value})`,
      lua`(${value})`,
      lua`#(${value} .. ${value})`,
      lua`pass(${values})`,
      lua`select('#', 0, ${value})`,
      lua`#{1, ${value} or 2}`,
      lua`(function(${name}, ...) ${body} return ${values} end)(${value}, 5, 6)`,
    ),
    statement: nested(
      lua`note(${values})`,
      lua`${name} = ${value}`,
      lua`local ${name} = ${value}`,
      lua`local a, b = ${value}, ${value}`,
      lua`${name}, t.k = ${value}, ${value}`,
      lua`if ${value} ${words('< ==')} ${value} then ${body} else ${body} end`,
      lua`for ${name} = 1, 3 do ${body} if ${value} == 2 then break end end`,
      lua`for _, ${name} in ipairs{4, 5} do ${body} end`,
      lua`repeat ${body} until note(${name}) or true`,
      lua`later[#later + 1] = function() ${name} = 9 return a, b, c end`,
      lua`note(pcall(function(...) ${body} end, 8))`,
    ),
    block: joined(tie('statement'), 3, ' '),
  };
});

const program = (blocks: fc.Arbitrary<string>) =>
  lua`local a, b, c, t, log, later = 1, 2, 3, {6, k = 7}, {}, {}
  local function pass(...) return ... end
  local function note(...) log[#log + 1] = {n = select('#', ...), ...} end
  ${blocks}
  for _, f in ipairs(later) do note(f()) end`;

const inFunction = program(lua`note(pcall(function(...) ${block} ${block} ${block} end, 4, 5))`);

// A script's outermost locals are compiled differently, and must begin each run afresh.
const outermost = program(lua`${block} ${block}`).map((source) => {
  const script = ['EVAL', `${SHOW}${source} return show(log, a, b, c, t)`, 0];
  return [script, script];
});

// A table's history decides the order of `pairs`, and which border `#` picks.
const key = fc.oneof(
  between(1, 20),
  words('#t+1 #t+1 #t 0 -1 0.5 1e3 2^40 true false'),
  lua`'${joined(words('a b id é'), 3)}'`,
);
const content = words('1 2 3 nil');
const item = fc.oneof(
  content,
  lua`${words('a b id name')} = ${content}`,
  lua`[${between(1, 9)}] = 4`,
);
const change = fc.oneof(
  { weight: 8, arbitrary: lua`t[${key}] = ${content}` },
  { weight: 1, arbitrary: lua`table.insert(t, ${between(1, 9)}, 5)` },
  { weight: 1, arbitrary: lua`table.remove(t, ${words('1 #t')})` },
);
// Redis's collector may retire a cleared key at any moment, which changes where it goes next.
const layout = lua`collectgarbage('stop')
  local t, seen = {${joined(item, 20, ', ')}}, {}
  for _, change in ipairs{${joined(lua`function() ${change} end`, 30, ', ')}} do
    change()
    seen[#seen + 1] = #t
  end
  for key in pairs(t) do seen[#seen + 1] = tostring(key) end
  collectgarbage('restart')
  return table.concat(seen, ' ')`;

export const family: Family = {
  steps: [evaluate(lua`${inFunction} return log, a, b, c, t`), outermost, evaluate(layout)],
  regressions: corpus('language'),
};
