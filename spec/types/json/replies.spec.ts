// No server with the module runs here, so these replies are from Redis's pages on the commands.

import { StandIn } from 'keyloft/stand-in';
import { describe, expect, it } from 'vitest';

const DOCUMENT = '{"n":1,"f":2.0,"s":"é","on":true,"list":[1,2.0,"c",[4]],"o":{"n":5,"s":null}}';

function holding(text = DOCUMENT): StandIn {
  const redis = new StandIn();
  redis.call('JSON.SET', 'k', '$', text);
  return redis;
}

/** The reply to a command on the key `k`, or its error's message. */
function reply(redis: StandIn, line: string): unknown {
  const [name, ...args] = line.split(' ');
  try {
    return redis.call(`JSON.${name}`, 'k', ...args);
  } catch (error) {
    return (error as Error).message;
  }
}

it.each<[line: string, expected: unknown, path?: string, after?: string]>([
  ['GET', DOCUMENT],
  ['GET $..n', '[1,5]'],
  ['GET ..n', '1'],
  ['GET .n s .n', '{".n":1,"s":"é"}'],
  ['GET .n $.x', '{".n":[1],"$.x":[]}'],
  ['GET .n .x', "ERR Path '$.x' does not exist"],
  ['GET INDENT _ NEWLINE / SPACE ~ NOESCAPE $.o', '[/_{/__"n":~5,/__"s":~null/_}/]'],
  ['GET FORMAT EXPAND $', 'ERR FORMAT argument is not supported on RESP2'],
  ['MGET missing .n', ['1', null]],
  ['TYPE $.list[*]', ['integer', 'number', 'string', 'array']],
  ['TYPE .x', null],
  ['RESP .list', ['[', 1, '2', 'c', ['[', 4]]],
  ['RESP $["on","o"]', ['true', ['{', 'n', 5, 's', null]]],
  ['OBJKEYS $["o","n"]', [['n', 's'], null]],
  ['OBJLEN .n', 'WRONGTYPE wrong type of path value - expected object but found integer'],
  ['STRLEN $..s', [2, null]],
  ['ARRLEN .n', "ERR Path '$.n' does not exist or not an array"],
  ['ARRINDEX $.list 2', [-1]],
  ['ARRINDEX $.list 2.0', [1]],
  ['ARRINDEX .list [4] -2', 3],
  ['ARRINDEX .list [4] 0 -1', -1],
  ['SET $..n 0', 'OK', '$..n', '[0,0]'],
  ['SET $.o.x 0 NX', 'OK', '.o', '{"n":5,"s":null,"x":0}'],
  ['SET $.n 0 NX', null, '.n', '1'],
  ['SET $.x 0 XX', null, '$.x', '[]'],
  ['SET $.x.y 0', null, '$.x', '[]'],
  ['SET $..x 0', 'Err wrong static path'],
  ['SET $.list[4] 0', 'ERR array index out of range'],
  ['SET $ 0 NX XX', 'ERR syntax error'],
  ['SET $ 0 FORMAT BSON', 'ERR FORMAT BSON is not supported'],
  ['MSET $.o {} k $.o.n 1 k .n 7', 'OK', '$..n', '[7]'],
  ['MERGE $.o {"n":null,"s":{"a":null,"b":[null]}}', 'OK', '.o', '{"s":{"b":[null]}}'],
  ['MERGE $.n null', 'OK', '.n', 'null'],
  ['DEL $.list[2,0,0]', 2, '.list', '[2.0,[4]]'],
  ['FORGET $["n","list"]', 2, '.', '{"o":{"n":5,"s":null},"f":2.0,"s":"é","on":true}'],
  ['CLEAR $.*', 4, '.', '{"n":0,"f":0,"s":"é","on":true,"list":[],"o":{}}'],
  ['NUMINCRBY $["n","f","s"] 1', '[2,3.0,null]'],
  ['NUMINCRBY ..n 1.0', '6.0', '$..n', '[2.0,6.0]'],
  ['NUMMULTBY $.o.n 4611686018427387904', '[4611686018427387904]'],
  ['NUMPOWBY $["f","n"] 70', '[1.1805916207174113e21,1]'],
  ['NUMINCRBY .n true', 'bad input number'],
  ['TOGGLE .on', 'false'],
  ['TOGGLE $["on","n"]', [0, null]],
  ['STRAPPEND $.s "\\n"', [3], '.s', '"é\\n"'],
  ['ARRAPPEND $.list..[3] 5 6', [3], '.list[3]', '[4,5,6]'],
  ['ARRINSERT .list -1 0', 5, '.list', '[1,2.0,"c",0,[4]]'],
  ['ARRPOP .list 1', '2.0', '.list', '[1,"c",[4]]'],
  ['ARRPOP $.list 99', ['[4]']],
  ['ARRTRIM .list 1 -2', 2, '.list', '[2.0,"c"]'],
  ['ARRTRIM $.list 4 9', [0], '.list', '[]'],
])('JSON.%s', (line, expected, path, after) => {
  const redis = holding();
  expect(reply(redis, line)).toEqual(expected);
  if (path) expect(redis.call('JSON.GET', 'k', path)).toBe(after);
});

it.each([
  ['JSON.NUMINCRBY k $["n","f","s"] 1', '*3 :2 ,3 _ '],
  ['JSON.NUMINCRBY k .n 1', '*1 :2 '],
  ['JSON.TYPE k $.n', '*1 *1 $7 integer '],
  ['JSON.TYPE missing', '*1 _ '],
  ['JSON.GET k FORMAT EXPAND $.o .on', '*2 *1 %2 $1 n :5 $1 s _ *1 #t '],
  ['JSON.GET k FORMAT EXPAND1 $.list[-2:]', '*1 *2 $1 c $3 [4] '],
  ['JSON.ARRPOP k FORMAT EXPAND $.list', '*1 *1 :4 '],
])('in RESP3, %s', async (line, expected) => {
  let received = '';
  const link = holding().connect({
    onData: (bytes) => (received += Buffer.from(bytes).toString()),
    onClose() {},
  });
  const words = line.split(' ');
  const request = [`*${words.length}`, ...words.flatMap((word) => [`$${word.length}`, word])];
  link.write(Buffer.from(`HELLO 3\r\nECHO mark\r\n${request.join('\r\n')}\r\n`));
  await expect.poll(() => received.replaceAll('\r\n', ' ').split('mark ')[1]).toBe(expected);
});

describe('JSON text', () => {
  it.each([
    ['{"b":1,"2":2,"1":3,"b":4}', '{"b":4,"2":2,"1":3}'],
    [' [ 1.0, 1e2, -0, 0.00001, 1e-7, 1E16 ] ', '[1.0,100.0,-0.0,0.00001,1e-7,1e16]'],
    ['[-9223372036854775808,18446744073709551615]', '[-9223372036854775808,18446744073709551615]'],
    ['18446744073709551616', '1.8446744073709552e19'],
    ['"\\u00e9\\/\\ud83d\\ude00\\u0001"', '"é/😀\\u0001"'],
  ])('%s is written back as %s', (text, expected) => {
    expect(holding(text).call('JSON.GET', 'k')).toBe(expected);
  });

  it.each([
    ['', 'EOF while parsing a value at line 1 column 0'],
    ['hello', 'expected value at line 1 column 1'],
    ['{"a":1,\n}', 'trailing comma at line 2 column 1'],
    ['{a:1}', 'key must be a string at line 1 column 2'],
    ['1 1', 'trailing characters at line 1 column 3'],
    ['01', 'invalid number'],
    ['1e999', 'number out of range'],
    ['"\\ud800"', 'lone surrogate'],
    ['"\udc80"', "Couldn't parse as UTF-8 string"],
    ['['.repeat(128), 'recursion limit exceeded'],
  ])('%j is refused', (text, message) => {
    expect(() => holding(text)).toThrow(message);
  });
});

describe('the commands', () => {
  it('have their own words for a key of another type', () => {
    const redis = new StandIn();
    redis.call('SET', 'k', 1);
    expect(reply(redis, 'GET')).toBe('Existing key has wrong Redis type');
  });

  it('run in scripts, and show in a dump', () => {
    const redis = holding('{"n":1}');
    expect(redis.call('EVAL', "return redis.call('JSON.NUMINCRBY', 'k', '$.n', 1)", 0)).toBe('[2]');
    expect(redis.dump()).toContain('"k" ReJSON-RL {"n":2}');
  });

  it.each(['redis@7.4', 'valkey@9.1'] as const)('are unknown to %s', (server) => {
    expect(reply(new StandIn({ server }), 'GET')).toContain('unknown command');
  });
});
