import { KeyloftError } from '../../core/error.js';
import { parseInt64 } from '../../encoding/int64.js';
import { fail, SYNTAX, WRONG_TYPE, wrongArity } from '../../engine/errors.js';
import { Arguments, integer, keyword } from '../../protocol/arguments.js';
import { type Cost, REWORKED, SKIMMED, sum } from '../../protocol/costs.js';
import {
  type Caller,
  command,
  type Descriptor,
  type Descriptors,
  type Exact,
  group,
} from '../../protocol/descriptor.js';
import { READS, READS_AND_UPDATES as EDITS } from '../../protocol/keys.js';
import { OK, type Reply } from '../../protocol/reply.js';
import { since } from '../../protocol/versions.js';
import type { Arithmetic } from './commands/scalars.js';
import type { JsonEntry, JsonSetOptions } from './commands/writes.js';
import { bracketed, expanded, expandedOnce } from './handlers-replies.js';
import type { Json } from './index.js';
import type { JsonNode } from './node.js';
import { ParsedJson } from './parse.js';
import { isLegacyPath, rootedPath } from './path/syntax.js';
import { stringify } from './stringify.js';
import type { JsonValue } from './values.js';

type Db = Json<Exact>;

const NOT_INTEGER = "Couldn't parse as integer";
const WRONG_FORMAT = 'ERR wrong reply format';
const NEEDS_RESP3 = 'ERR FORMAT argument is not supported on RESP2';

/** A path with a descent, a wildcard, a filter, a slice or a union may visit a whole document. */
const WALKING_PATH = /^(?!["{]|\[\s*[{[]).*?(?:\.\.|[*?]|[\d'"[]\s*[:,])/s;

/** It follows its paths. */
const FOLLOWS = costing(0);
/** It also reads through the values that they lead to. */
const SKIMS = costing(1 / SKIMMED);
/** It may store a copy of its value at every match. */
const COPIES: Cost = { ...FOLLOWS, amplifies: true };

const del: Descriptor<Db> = command(-2, 'write', EDITS, FOLLOWS, (db, [key, path]) =>
  db.jsonDel(key, path),
);

const descriptors: Descriptors<Db> = {
  'json.set': command(-4, 'write', EDITS, COPIES, (db, args) => {
    const options = writeOptions(args, true);
    return db.jsonSet(args[0], args[1], parsed(args[2]), options) ? OK : null;
  }),
  'json.merge': command(-4, 'write', EDITS, COPIES, (db, args) => {
    writeOptions(args, false);
    return db.jsonMerge(args[0], args[1], parsed(args[2])) ? OK : null;
  }),
  'json.mset': command(-4, 'write', EDITS.from(1, -1, 3), COPIES, (db, args) => {
    if (args.length % 3 !== 0) fail(wrongArity('json.mset'));
    const entries: JsonEntry[] = [];
    for (let at = 0; at < args.length; at += 3) {
      entries.push([args[at], args[at + 1], parsed(args[at + 2])]);
    }
    db.jsonMset(entries);
    return OK;
  }),
  'json.del': del,
  'json.forget': del,
  'json.clear': command(-2, 'write', EDITS, FOLLOWS, (db, [key, path]) => db.jsonClear(key, path)),

  'json.get': command(-2, 'readonly', READS, FOLLOWS, get),
  'json.mget': command(-3, 'readonly', READS.from(1, -2), FOLLOWS, (db, args) =>
    db.jsonMgetNodes(args.slice(0, -1), args.at(-1)!).map((node) => textOf(node)),
  ),
  'json.resp': command(-2, 'readonly', READS, FOLLOWS, (db, [key, path = '.']) => {
    const node = db.jsonGetNode(key, path);
    if (node === undefined) return null;
    return isLegacyPath(path) ? bracketed(node) : (node as JsonNode[]).map(bracketed);
  }),
  'json.type': command(-2, 'readonly', READS, FOLLOWS, (db, [key, path], { protocol }) => {
    const types = db.jsonType(key, path);
    return protocol === 3 ? [types] : types;
  }),
  'json.objkeys': command(-2, 'readonly', READS, FOLLOWS, (db, [key, path]) =>
    db.jsonObjkeys(key, path),
  ),
  'json.objlen': command(-2, 'readonly', READS, FOLLOWS, (db, [key, path]) =>
    db.jsonObjlen(key, path),
  ),
  'json.debug|memory': command(-3, 'readonly', READS.at(2), costing(1 / REWORKED), (db, args) =>
    db.jsonDebugMemory(args[0], args[1]),
  ),

  'json.numincrby': arithmetic('numincrby'),
  'json.nummultby': arithmetic('nummultby'),
  'json.numpowby': arithmetic('numpowby'),
  'json.toggle': command(-3, 'write', EDITS, FOLLOWS, (db, [key, path]) => {
    const result = db.jsonToggle(key, path);
    return Array.isArray(result) ? result : String(result);
  }),
  'json.strlen': command(-2, 'readonly', READS, SKIMS, (db, [key, path]) =>
    db.jsonStrlen(key, path),
  ),
  'json.strappend': command(-3, 'write', EDITS, { ...COPIES, ...SKIMS }, (db, [key, ...rest]) => {
    const [path, text] = rest.length > 1 ? rest : ['.', rest[0]];
    const { node } = new ParsedJson(text);
    if (typeof node === 'string') return db.jsonStrappend(key, path, node);
    return fail(`WRONGTYPE wrong type of path value - expected string but found ${text}`);
  }),

  'json.arrlen': command(-2, 'readonly', READS, FOLLOWS, (db, [key, path]) =>
    db.jsonArrlen(key, path),
  ),
  'json.arrindex': command(-4, 'readonly', READS, SKIMS, (db, [key, path, value, ...range]) => {
    if (range.length > 2) fail(wrongArity('json.arrindex'));
    const [start, stop] = range.map(index);
    return db.jsonArrindex(key, path, parsed(value), { start, stop });
  }),
  'json.arrappend': command(-4, 'write', EDITS, COPIES, (db, [key, path, ...values]) =>
    db.jsonArrappend(key, path, values.map(parsed)),
  ),
  'json.arrinsert': command(-5, 'write', EDITS, { ...COPIES, ...SKIMS }, (db, args) =>
    db.jsonArrinsert(args[0], args[1], index(args[2]), args.slice(3).map(parsed)),
  ),
  'json.arrtrim': command(-5, 'write', EDITS, SKIMS, (db, [key, path, start, stop]) =>
    db.jsonArrtrim(key, path, index(start), index(stop)),
  ),
  'json.arrpop': command(-2, 'write', EDITS, SKIMS, (db, args, { protocol }) => {
    const rest = new Arguments(args, 1);
    const format = rest.accept('FORMAT', 1) ? rest.keyword() : undefined;
    const show = format === undefined ? textOf : (expansion(format, 'STRINGS') ?? textOf);
    if (format && protocol === 2) fail(NEEDS_RESP3);
    const [path = '.', position = ''] = rest.take();
    if (show !== textOf && isLegacyPath(path)) fail('Legacy paths are supported only with STRINGS');
    return db.jsonArrpopAs(args[0], path, Number(parseInt64(position) ?? -1), show);
  }),
};

export const jsonHandlers = group<Db>(
  'json',
  ['json'],
  Object.fromEntries(Object.entries(descriptors).map(([name, each]) => [name, reworded(each)])),
  since('redis@8.0'),
);

function get(db: Db, args: string[], { protocol }: Caller): Reply {
  const paths: string[] = [];
  let layout: { indent: string; newline: string; space: string } | undefined;
  let expand: ReturnType<typeof expansion>;
  for (let at = 1; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === 'INDENT' || word === 'NEWLINE' || word === 'SPACE') {
      const text = args[++at] ?? fail(wrongArity('json.get'));
      layout = { indent: '', newline: '', space: '', ...layout, [word.toLowerCase()]: text };
    } else if (word === 'FORMAT') {
      if (protocol === 2 && paths.length === 0) fail(NEEDS_RESP3);
      expand = expansion(keyword(args[++at] ?? fail(wrongArity('json.get'))), 'STRING');
    } else if (word !== 'NOESCAPE') paths.push(args[at]);
  }
  if (paths.length === 0) paths.push('.');
  if (expand && protocol === 3) {
    return db.jsonMatches(args[0], paths)?.map((nodes) => nodes.map(expand)) ?? null;
  }
  const node = db.jsonGetNode(args[0], paths);
  return node === undefined ? null : stringify(node, layout);
}

function arithmetic(name: Arithmetic): Descriptor<Db> {
  return command(-4, 'write', EDITS, FOLLOWS, (db: Db, [key, path, operand], caller: Caller) => {
    // RESP3 answers a legacy path as it would the same JSONPath.
    if (caller.protocol === 2)
      return stringify(db.jsonCalculate(key, path, name, new ParsedJson(operand)));
    return expanded(db.jsonCalculate(key, rootedPath(path), name, new ParsedJson(operand)));
  });
}

/** How a reply in `format` shows a value, unless that is the command's `plain` format. */
function expansion(format: string, plain: string): ((node: JsonNode) => Reply) | undefined {
  if (format === plain) return undefined;
  return format === 'EXPAND' ? expanded : format === 'EXPAND1' ? expandedOnce : fail(WRONG_FORMAT);
}

/** The options after the value of JSON.SET, or of JSON.MERGE, which has no conditions. */
function writeOptions(args: string[], hasConditions: boolean): JsonSetOptions | undefined {
  let options: JsonSetOptions | undefined;
  for (const rest = new Arguments(args, 3); rest.remaining > 0;) {
    const word = rest.keyword();
    if (word === 'FORMAT') {
      const format = rest.next();
      if (format === 'BSON') fail('ERR FORMAT BSON is not supported');
      if (format !== 'JSON' && format !== 'STRING') fail('ERR wrong format');
    } else if (hasConditions && !options && (word === 'NX' || word === 'XX')) {
      options = { [word.toLowerCase()]: true };
    } else fail(SYNTAX);
  }
  return options;
}

function parsed(text: string): JsonValue {
  return new ParsedJson(text) as never;
}

function textOf(node: JsonNode | undefined): Reply {
  return node === undefined ? null : stringify(node);
}

function index(text: string): number {
  return integer(text, NOT_INTEGER);
}

/** The cost of a command that takes `stepsPerByte` of its documents if its paths are simple. */
function costing(stepsPerByte: number): Cost {
  return {
    estimate: (sizes, args) =>
      sum(sizes) *
      (args.slice(1).some((arg) => WALKING_PATH.test(arg)) ? 1 / REWORKED : stepsPerByte),
  };
}

/** These commands have words of their own for a key of another type. */
function reworded({ handler, ...descriptor }: Descriptor<Db>): Descriptor<Db> {
  return {
    ...descriptor,
    handler(db, args, caller) {
      try {
        return handler!(db, args, caller);
      } catch (error) {
        const isWrongType = error instanceof KeyloftError && error.message === WRONG_TYPE;
        throw isWrongType ? new KeyloftError('Existing key has wrong Redis type') : error;
      }
    },
  };
}
