import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import {
  describeTrace,
  MAX_MEGABYTES,
  parseColumn,
  readTrace,
  type TraceOptions,
} from '../../examples/trace/index.js';

const KEYS = ['user:1', 'café:2', 'user:1'];
const CLEAN = `${KEYS.join('\n')}\n`;
const rows = (make: (key: string) => string) => KEYS.map(make).join('\r\n');
const TABLE = rows((key) => `1,${key},x`);
const entry = (request: string) =>
  `203.0.113.9 - - [01/Mar/2026:10:00:00 +0000] "${request}" 200 5 "-" "A (b; c, d)"`;
const WEB_LOG = rows((key) => entry(`GET ${key} HTTP/1.1`));

describe('readTrace', () => {
  it.each<[string, string, TraceOptions?]>([
    ['a clean log', CLEAN],
    ['a BOM and CRLF', `\ufeff${rows(String)}`],
    ['lone CRs', KEYS.join('\r')],
    ['blank lines and padding', rows((key) => `\n  ${key} \t\n`)],
    ['a usual header', `Cache_Key\n${CLEAN}`],
    ['a skipped header', `block\n${CLEAN}`, { skip: 1 }],
    ['some keys in quotes', CLEAN.replace('user:1', '"user:1"')],
    ['commas and quotes', rows((key) => `"Jan 1, 12:00","${key}"`), { column: 2 }],
    ['semicolons', `${rows((key) => `1,5; ${key}`)}\n;\n`, { column: 2 }],
    ['tabs and an empty cell', rows((key) => `\t${key}\ta b`), { column: 2 }],
    ['a stray separator', rows((key) => `x,${key}`).replace('x', 'a;b'), { column: 2 }],
    ['a trailing separator', `${TABLE},`, { column: 2 }],
    ['cells of several lines', rows((key) => `"a\n\n""b""\nc",${key},"d\ne"`), { column: 2 }],
    ["Apache's escapes", rows((key) => `- "${key}" "A \\"b; c\\" d"`), { column: 2 }],
    ['aligned columns', rows((key) => `  GET   ${key} "A (b; c)"`), { column: 2 }],
    ['free text', '1 user:1 a\n2 café:2 a b\n3 user:1 a b c', { column: 2 }],
    ['a column by its header', `time,Item,by\n${TABLE}`, { column: 'item' }],
    ['the one column that is headed as keys are', `id,URL,by\n${TABLE}`],
    ['the common log format', WEB_LOG],
    ['more fields before it', WEB_LOG.replaceAll('203.', 'shop:443 10.0.0.1, 203.')],
    ['HTTP/0.9 and HTTP/2', WEB_LOG.replace(' HTTP/1.1', '').replace('1.1', '2.0')],
  ])('reads %s as text, bytes or gzip', (_, text, options) => {
    for (const source of [text, Buffer.from(text), gzipSync(text)]) {
      expect(readTrace(source, options)).toMatchObject({ keys: KEYS, leftOut: [] });
    }
  });

  it('reads gzip files that were joined, even in the middle of a character', () => {
    const bytes = Buffer.from(CLEAN);
    const parts = [bytes.subarray(0, 11), '', bytes.subarray(11)].map((part) => gzipSync(part));
    expect(readTrace(Buffer.concat(parts)).keys).toEqual(KEYS);
  });

  it.each<[string | Uint8Array, string, number, TraceOptions?]>([
    [`${entry('')}\n${WEB_LOG}`, 'with no URL', 1],
    [`${WEB_LOG}\n${entry('-')}`, 'with no URL', 4],
    [`${WEB_LOG}\n${entry('\\x16\\x03\\x01 \\x02')}`, 'with no URL', 4],
    [`${WEB_LOG}\n${entry('GET /cut').slice(0, 53)}`, 'cut short or in another format', 4],
    [`${TABLE}\n1,,x`, 'with nothing in column 2', 4, { column: 2 }],
    [`${TABLE}\n1,us`, 'with too few or too many columns', 4, { column: 2 }],
    [`1,a,b,x\n${TABLE}`, 'with too few or too many columns', 1, { column: 2 }],
    [`1,"a,x\n${TABLE}`, 'with a stray quotation mark', 1, { column: 2 }],
    [`1,"a,x\n${TABLE.replace(/x$/, '"x"')}`, 'with a stray quotation mark', 1, { column: 2 }],
    [`Report,,\ntime,key,by\n${TABLE}`, 'above the header', 1],
    [`From,1,2\ntime,item,by\n${TABLE}`, 'above the header', 1, { column: 'item' }],
    [`time,key,by\n${TABLE}\n\ufefftime,key,by`, 'repeating the header', 5],
    [Buffer.from(`${CLEAN}café`).subarray(0, -1), 'with a key that is not UTF-8 text', 4],
    [`${CLEAN}\0\0\0`, 'with a key that is not UTF-8 text', 4],
  ])('leaves out one bad line, and says so: %#', (source, reason, firstLine, options) => {
    expect(readTrace(source, options)).toMatchObject({
      keys: KEYS,
      leftOut: [{ reason, lines: 1, firstLine }],
    });
  });

  it('keeps whole lines, a first line like a header and the whole request, when told to', () => {
    expect(readTrace('/a?b=1,2\n/c d', { column: 0 }).keys).toEqual(['/a?b=1,2', '/c d']);
    expect(readTrace('key\n1', { skip: 0 }).keys).toEqual(['key', '1']);
    expect(readTrace(WEB_LOG, { column: 6 }).keys[0]).toBe('GET user:1 HTTP/1.1');
  });

  it('takes the odd separator in a list as a part of its key', () => {
    expect(readTrace('/a\n/b?c=1,2\n/d').keys).toEqual(['/a', '/b?c=1,2', '/d']);
  });

  it.each<[string | Uint8Array, RegExp, TraceOptions?]>([
    [' \n', /no requests/],
    ['key\n', /no requests/],
    [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), /not UTF-8/],
    [Buffer.from('é1\né2\na3', 'latin1'), /2 lines with a key that is not UTF-8/],
    [gzipSync(CLEAN).subarray(0, -9), /damaged or cut short/],
    [gzipSync(CLEAN).fill(0, 32, 36), /damaged or cut short/],
    [Buffer.concat([gzipSync(CLEAN), gzipSync(CLEAN).subarray(0, 15)]), /damaged or cut short/],
    [`\n${TABLE}`, /Line 2, "1,user:1,x", has several columns/],
    [`key,url,by\n${TABLE}`, /has several columns/],
    [`a,b,c\n${TABLE}`, /"a,b,c", has no column named "item"/, { column: 'item' }],
    [`a,a,c\n${TABLE}`, /more than one column named "a"/, { column: 'a' }],
    [`#Fields: a b c\n${TABLE.replaceAll(',', ' ')}`, /no column named "b"/, { column: 'b' }],
    ['\nblock\n1\n2', /Line 2, "block", looks like a header. Set "skip" to 2/],
    [`Saved on 1 March\n${CLEAN}`, /Line 1.*looks like a header/],
    [TABLE, /3 lines with nothing in column 4/, { column: 4 }],
    [CLEAN, /"column" must be a whole number/, { column: -1 }],
  ])('names the cause: %#', (source, message, options) => {
    expect(() => readTrace(source, options)).toThrow(message);
  });

  it('refuses a log past the limit, packed or not', () => {
    const packed = Buffer.concat(Array(MAX_MEGABYTES + 1).fill(gzipSync(new Uint8Array(2 ** 20))));
    for (const log of [new Uint8Array(MAX_MEGABYTES * 2 ** 20 + 1), packed]) {
      expect(() => readTrace(log)).toThrow(/larger than/);
    }
  });
});

it('describes a trace by its first keys and what was left out', () => {
  expect(describeTrace(readTrace(`${WEB_LOG}\n${entry('')}\n${entry('')}\n203.0`))).toEqual([
    'Keys are from the URLs of a web server\'s log, such as "user:1", "café:2".',
    'Left out 2 lines with no URL (first at line 4), 1 line cut short or in another format (line 6).',
  ]);
});

it('takes a typed column as a number or a header', () => {
  expect(['', ' 2', '-1', ' url '].map(parseColumn)).toEqual([undefined, 2, -1, 'url']);
});

describe('a log of JSON lines', () => {
  const log = rows((url) => JSON.stringify({ level: 30, req: { method: 'GET', url } }));

  it('gives the field named like a key, and counts the lines that lack it', () => {
    expect(readTrace(`{"msg":"started"}\n${log}\n{"req":{"ur`)).toEqual({
      keys: KEYS,
      origin: 'the field "req.url"',
      leftOut: [
        { reason: 'with no "req.url"', lines: 1, firstLine: 1 },
        { reason: 'cut short or in another format', lines: 1, firstLine: 5 },
      ],
    });
  });

  it('gives a chosen field, with its numbers exact', () => {
    const ids = ['9007199254740992', '9007199254740993'];
    const text = ids.map((id) => `{"note":"a \\"1\\"","id":${id}}`).join('\n');
    expect(readTrace(text, { column: 'ID' }).keys).toEqual(ids);
  });

  it('asks which field is meant, unless just one suits', () => {
    expect(() => readTrace('{"url":"/a?b","path":"/a"}')).toThrow(/has url and path. Set "column"/);
    expect(() => readTrace(log, { column: 'user' })).toThrow('No line has a field named "user"');
  });
});
