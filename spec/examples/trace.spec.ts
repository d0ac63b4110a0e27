import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { MAX_MEGABYTES, readTrace, type TraceOptions } from '../../examples/trace.js';

const KEYS = ['user:1', 'café:2', 'user:1'];
const CLEAN = `${KEYS.join('\n')}\n`;
const rows = (make: (key: string) => string) => KEYS.map(make).join('\r\n');

describe('readTrace', () => {
  it.each<[string, string, TraceOptions?]>([
    ['a clean log', CLEAN],
    ['a BOM and CRLF', `\ufeff${rows(String)}`],
    ['lone CRs', KEYS.join('\r')],
    ['blank lines and padding', rows((key) => `\n  ${key} \t\n`)],
    ['a header', `key\n${CLEAN}`, { skip: 1 }],
    ['commas and quotes', rows((key) => `"Jan 1, 12:00","${key}"`), { column: 2 }],
    ['semicolons', `${rows((key) => `1,5; ${key}`)}\n;\n`, { column: 2 }],
    ['tabs and an empty cell', rows((key) => `\t${key}\ta b`), { column: 2 }],
    ['a stray separator', rows((key) => `x,${key}`).replace('x', 'a;b'), { column: 2 }],
    ["Apache's escapes", rows((key) => `- "${key}" "A \\"b; c\\" d"`), { column: 2 }],
    ['aligned columns', rows((key) => `  GET   ${key} "A (b; c)"`), { column: 2 }],
  ])('reads %s as text, bytes or gzip', async (_, text, options) => {
    for (const source of [text, Buffer.from(text), gzipSync(text)]) {
      expect(await readTrace(source, options)).toEqual(KEYS);
    }
  });

  it('keeps whole lines, and a first line like a header, when told to', async () => {
    expect(await readTrace('/a?b=1,2\n/c d', { column: 0 })).toEqual(['/a?b=1,2', '/c d']);
    expect(await readTrace('key\n1', { skip: 0 })).toEqual(['key', '1']);
  });

  it.each<[string | Uint8Array, RegExp, TraceOptions?]>([
    [' \n', /no requests/],
    [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), /not UTF-8/],
    [Buffer.from('a\nb', 'utf16le'), /Line 1.*control characters.*UTF-8/],
    [Buffer.from(CLEAN, 'latin1'), /not UTF-8/],
    [gzipSync(CLEAN).subarray(0, -9), /damaged or cut short/],
    ['1\n\n2,3', /Line 3, "2,3", has several columns/],
    ['\nblock\n1\n2', /Line 2, "block", looks like a header. Set "skip" to 2/],
    ['Report,\ntime,key\n1,a', /Line 2.*header. Set "skip" to 2/, { column: 2, skip: 1 }],
    ['Cache_Key\napple\npear', /looks like a header/],
    ['1,a1\n2,b,c', /Line 2.*number of columns.*3, not 2/, { column: 2 }],
    ['1,a1\n2,', /Line 2.*nothing in column 2/, { column: 2 }],
    ['1,"a\n2,b"', /Line 1.*quotation mark/, { column: 2 }],
    [CLEAN, /"column" must be a whole number/, { column: -1 }],
  ])('names the cause: %#', async (source, message, options) => {
    await expect(readTrace(source, options)).rejects.toThrow(message);
  });

  it('refuses a log past the limit', async () => {
    const log = new Uint8Array(MAX_MEGABYTES * 2 ** 20 + 1);
    await expect(readTrace(log)).rejects.toThrow(/larger than/);
  });
});
