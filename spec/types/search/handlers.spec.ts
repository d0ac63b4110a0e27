import { describe, expect, it } from 'vitest';
import { StandIn, StandInCluster } from '../../../lib/stand-in/index.js';
import { WireClient } from '../../support/wire-client.js';

const vector = (...numbers: number[]) => new Uint8Array(Float32Array.from(numbers).buffer);

const SCHEMA =
  'title TEXT SORTABLE body TEXT NOSTEM tag TAG INDEXEMPTY n NUMERIC INDEXMISSING at GEO v VECTOR HNSW 8 TYPE FLOAT32 DIM 2 DISTANCE_METRIC L2 M 40';

function filled() {
  const redis = new StandIn();
  const run = (line: string, ...rest: (string | Uint8Array)[]) => {
    const [name, ...args] = line.split(' ');
    return redis.call(name, ...args, ...rest) as string[];
  };
  run(`FT.CREATE i SCHEMA ${SCHEMA}`);
  run('HSET a n 1 tag red,x@y.z at 2.35,48.85 body moon title', 'Hello world', 'v', vector(0, 0));
  run('HSET b n 2.50 body world title hello tag', 'New York', 'v', vector(1, 0));
  run('HSET c n -3 tag red body jumping title', 'goodbye moon', 'v', vector(3, 0));
  run('HSET d title', 'Well\\-known worlds', 'tag', '');
  return { redis, run };
}

function find(query: string, dialect: number, ...options: string[]) {
  const params = ['PARAMS', '6', 'tag', 'x@y.z', 'one', '1', 'v', vector(1, 0)];
  const found = filled().run(
    'FT.SEARCH i',
    query,
    'NOCONTENT',
    'DIALECT',
    `${dialect}`,
    ...params,
    ...options,
  );
  return found.slice(1).sort().join('');
}

describe('a query', () => {
  it.each([
    ['*', 'abcd'],
    ['', ''],
    ['world', 'abd'],
    ['jump', ''],
    ['hello the world', 'ab'],
    ['the', ''],
    ['"hello world"', 'a'],
    ['"worlds"', 'd'],
    ['hello|goodbye', 'abc'],
    ['hello -moon', 'b'],
    ['hello ~moon', 'ab'],
    ['well\\-known', 'd'],
    ['hello\\world', 'ab'],
    ['hello<world', 'ab'],
    ['wor*', 'abd'],
    ['w*', ''],
    ['*bye | *ell*', 'abcd'],
    ['%hallo%', 'ab'],
    ['%%gudbye%%', 'c'],
    ['@title|body:moon', 'ac'],
    ['@title:(hello world) => { $weight: 2.0; }', 'a'],
    ['@tag:{ RED | new york }', 'abc'],
    ['@tag:{x\\@y\\.z}', 'a'],
    ['@tag:{new\\ y*}', 'b'],
    ['@n:[-inf (1]', 'c'],
    ['@n:[(1 +inf]', 'b'],
    ['@n:[-3 2.5e0] -@tag:{red}', 'b'],
    ['@at:[2.3 48.8 10 KM]', 'a'],
  ])('%j finds %j in both dialects', (query, keys) => {
    expect([find(query, 1), find(query, 2)]).toEqual([keys, keys]);
  });

  it.each([
    ['@title:hello world', 'a', 'ab'],
    ['-hello world', 'cd', 'd'],
    ['hello world | "goodbye" moon', 'ac', 'abc'],
    ['-@tag:{red} @n:[0 9]', 'bcd', 'b'],
    ['@title:goodbye | world', 'acd', 'abcd'],
    ["'world hello'", 'ab', ''],
  ])('%j finds %j in dialect 1 and %j in dialect 2', (query, first, second) => {
    expect([find(query, 1), find(query, 2)]).toEqual([first, second]);
  });

  it.each([
    ['@tag:{$tag}', 'a'],
    ['@tag:{"x@y.z"}', 'a'],
    ['@tag:{"x@"*}', 'a'],
    ['@tag:{*".z" | *"w y"*}', 'ab'],
    ['@tag:{""}', 'd'],
    ['@n:[$one]', 'a'],
    ['@n>=$one @n!=1', 'b'],
    ['@n:[-$one .5e1]', 'ab'],
    ['ismissing(@n)', 'd'],
    ['"w\'h?l*\'"', 'ab'],
    ['"hello the world"', 'a'],
    ['*=>[KNN 2 @v $v]', 'ab'],
    ['(@tag:{red} @n:[-9 9])=>[KNN $one @v $v EF_RUNTIME 10]', 'a'],
    ['@v:[VECTOR_RANGE 1 $v] | goodbye', 'abc'],
  ])('%j finds %j in dialect 2', (query, keys) => {
    expect(find(query, 2)).toBe(keys);
  });

  it.each([
    ['@title:"the hello"', 1, 'Syntax error at offset 8 near the'],
    ['@tag:{$tag}', 1, 'Syntax error'],
    ['*=>[KNN 2 @v $v]', 1, 'Syntax error'],
    ['@tag:{x@y.z}', 2, 'Syntax error'],
    ['@tag:{x.z}', 2, 'Syntax error'],
    ['(hello', 2, 'Syntax error at offset 6 near hello'],
    ['* hello', 2, 'Syntax error'],
    ['@nope:{a}', 2, 'Unknown field at offset 0 near nope'],
    ['@n:{1}', 2, 'Expected a TAG field'],
    ['$nope', 2, 'No such parameter `nope`'],
    ['*=>[KNN 2 @v $tag]', 2, 'blob size (5)'],
    ['(a b)=>{$slop: 1}', 2, 'does not support the attribute $slop'],
    ['@at:[WITHIN $v]', 2, 'does not support WITHIN'],
    ['x '.repeat(1025), 2, 'more than 1024 words'],
    ["@title:''", 2, 'Use `INDEXEMPTY`'],
    ['*', 3, 'does not support DIALECT 3'],
    ['-('.repeat(100), 1, 'nests more than 128 deep'],
  ])('is refused: %#', (query, dialect, message) => {
    expect(() => find(query, dialect)).toThrow(message);
  });

  it('may have escapes, and several words of a tag, in its parameters', () => {
    const keys = (query: string, value: string) =>
      filled().run('FT.SEARCH i', query, ...'NOCONTENT DIALECT 2 PARAMS 2 p'.split(' '), value);
    expect(keys('$p', 'well\\-known')).toEqual([1, 'd']);
    expect(keys('@tag:{$p}', 'x\\@y\\.z')).toEqual([1, 'a']);
    expect(keys('@tag:{new $p}', 'york')).toEqual([1, 'b']);
  });

  it('is in the dialect that the server is set to, unless it says', () => {
    const { run } = filled();
    const total = (...options: string[]) => run('FT.SEARCH i', '-hello world', ...options)[0];
    expect(total()).toBe(2);
    run('CONFIG SET search-default-dialect 2');
    expect([total(), total('DIALECT', '1')]).toEqual([1, 2]);
    expect(run('FT.CONFIG GET DEFAULT_DIALECT')).toEqual([['DEFAULT_DIALECT', '2']]);
    run('FT.CONFIG SET DEFAULT_DIALECT 3');
    expect(total).toThrow('does not support DIALECT 3');
  });

  it('is narrowed by the options for fields, keys, ranges and places', () => {
    expect(find('world', 1, 'INFIELDS', '1', 'body')).toBe('b');
    expect(find('world', 1, 'INKEYS', '3', 'a', 'a', 'c')).toBe('a');
    expect(find('world', 1, 'FILTER', 'n', '(1', 'inf')).toBe('b');
    expect(find('world', 1, 'GEOFILTER', 'at', '2', '49', '99', 'mi')).toBe('a');
    expect(find('world', 1, 'VERBATIM')).toBe('ab');
  });
});

describe('FT.SEARCH', () => {
  it('has a shape for each protocol', () => {
    const client = new WireClient(filled().redis);
    const search = () =>
      client.send(
        ...'FT.SEARCH i * SORTBY n DESC LIMIT 0 1 RETURN 4 body AS b n WITHSCORES'.split(' '),
      );
    expect(search()).toBe('*[:4 $b $0 *[$n $2.5 $b $world]]');
    client.send('HELLO', '3');
    expect(search()).toBe(
      '%[+attributes *[] +format +STRING +results *[%[+id $b +score ,0 +extra_attributes %[$n $2.5 $b $world] +values *[]]] +total_results :4 +warning *[]]',
    );
  });

  it('sorts by a distance, and returns it', () => {
    const query = '*=>[KNN 2 @v $v]=>{$YIELD_DISTANCE_AS: far}';
    const options = 'SORTBY far RETURN 1 far DIALECT 2 PARAMS 2 v'.split(' ');
    expect(filled().run('FT.SEARCH i', query, ...options, vector(2.5, 0))).toEqual([
      2,
      'c',
      ['far', '0.25'],
      'b',
      ['far', '2.25'],
    ]);
  });

  it('puts a key last when it is written, even if nothing indexed has changed', () => {
    const { run } = filled();
    run('HSET a unindexed 1');
    expect(run('FT.SEARCH i @tag:{red} NOCONTENT')).toEqual([2, 'c', 'a']);
  });

  it('returns the key as a field, and the first of two fields with one name', () => {
    expect(filled().run('FT.SEARCH i goodbye RETURN 5 __key n AS body body')[2]).toEqual(
      '__key c body -3'.split(' '),
    );
  });

  it.each([
    ['$.a', '{"a":["x",null]}', 1],
    ['$.a', '{"a":true}', 1],
    ['$.a', '{"a":["x",true]}', 0],
    ['$[*].a', '[{"a":["x"]}]', 1],
    ['$[*].a', '[{"a":["x"]},{"a":["y"]}]', 0],
  ])('for tags at %s in %s holds %i documents', (path, document, total) => {
    const { run } = filled();
    run(`FT.CREATE json ON JSON NOFREQS SKIPINITIALSCAN SCHEMA ${path} AS a TAG`);
    run(`JSON.SET j $ ${document}`);
    expect(run('FT.SEARCH json *')[0]).toBe(total);
  });

  it('returns JSON whole, or the first match of each path', () => {
    const { run } = filled();
    run('JSON.SET j $ [{"arr":[1,2.0]},{"val":"x"},{"val":"y"}]');
    run('FT.CREATE json ON JSON SCHEMA $..arr AS arr NUMERIC $..val AS val TEXT');
    expect(run('FT.SEARCH json', '@arr:[2 2]')).toEqual([1, 'j', ['$', run('JSON.GET j')]]);
    expect(run('FT.SEARCH json y RETURN 2 arr val')[2]).toEqual(['arr', '[1,2.0]', 'val', 'x']);
  });
});

describe('FT.AGGREGATE', () => {
  const valueOf = (expression: string) =>
    filled()
      .run(
        'FT.AGGREGATE i @tag:{x\\@y\\.z} LOAD 4 @n @at @body @nope APPLY',
        expression,
        'AS',
        'x',
      )[1]
      .at(-1);

  it.each([
    ['1 + 2 * 3 ^ 2 ^ 0 - -@n', '8'],
    ['7 % 4 / 9', '0.333333333333'],
    ['@n < 2 && !(@body != "moon") || @nope', '1'],
    ['@body * 2', null],
    ['sqrt(@body)', 'nan'],
    ['case(exists(@nope), @nope, "none")', 'none'],
    ['format("%s%% of %s", @n, upper(@title))', '1% of HELLO WORLD'],
    ['substr("hello", -4, -2)', 'ell'],
    ['contains("aaa", "aa") + strlen("é")', '4'],
    ['split("a; b,,c ", ";,")', ['a', 'b', 'c']],
    ['parsetime("20210401", "%Y%m%d")', '1617235200'],
    ['parsetime(timefmt(1700000000), "%FT%TZ")', '1700000000'],
    ['timefmt(hour(1700000000))', '2023-11-14T22:00:00Z'],
    [
      'format("%s %s %s", dayofyear(1700000000), monthofyear(1700000000), month(86400))',
      '317 10 0',
    ],
    ['floor(geodistance(@at, 2.35, 49.85) / 1000)', '111'],
  ])('evaluates %s', (expression, value) => {
    expect(valueOf(expression)).toEqual(value);
  });

  it.each([
    ['@nope', 'consider using EXISTS'],
    ['@tag', 'not loaded nor in pipeline'],
    ['1 +', 'Syntax error'],
    ['substr("abc", "1", 1)', 'Invalid type'],
    ['format(5)', 'Invalid type'],
    ['parsetime("2021-02-30", "%F")', 'does not fit'],
    ['nope(1)', 'Unknown function'],
    ['timefmt(1, "%A")', 'does not support %A'],
    ['1+'.repeat(9999) + '1', 'more than 4096 tokens'],
  ])('refuses expression %#', (expression, message) => {
    expect(() => valueOf(expression)).toThrow(message);
  });

  it.each([
    ['COUNT 0', '4'],
    ['COUNT_DISTINCT 1 @title', '4'],
    ['SUM 1 @n', '0.5'],
    ['MIN 1 @n', '-3'],
    ['MAX 1 @n', '2.5'],
    ['AVG 1 @n', '0.166666666667'],
    ['STDDEV 1 @n', '2.84312035154'],
    ['QUANTILE 2 @n 0.5', '1'],
    ['TOLIST 1 @body', ['moon', 'world', 'jumping']],
    ['FIRST_VALUE 3 @title BY @n', 'goodbye moon'],
    ['RANDOM_SAMPLE 2 @n 2', [expect.any(String), expect.any(String)]],
  ])('reduces by %s', (reducer, value) => {
    expect(filled().run(`FT.AGGREGATE i * SCORER TFIDF GROUPBY 0 REDUCE ${reducer} AS x`)).toEqual([
      1,
      ['x', value],
    ]);
  });

  it('groups what is missing under null, and names a reducer that has no alias', () => {
    expect(filled().run('FT.AGGREGATE i * GROUPBY 1 @at REDUCE SUM 1 @n').slice(1)).toEqual([
      ['at', '2.35,48.85', '__generated_aliassumn', '1'],
      ['at', null, '__generated_aliassumn', '-0.5'],
    ]);
  });

  it('has no sum of no numbers', () => {
    expect(filled().run('FT.AGGREGATE i * GROUPBY 0 REDUCE SUM 1 @body AS x')[1]).toEqual([
      'x',
      'nan',
    ]);
  });

  it('starts with the nearest', () => {
    const options = ['DIALECT', '2', 'PARAMS', '2', 'v', vector(3, 0)];
    expect(
      filled()
        .run('FT.AGGREGATE i', '*=>[KNN 3 @v $v AS far]', ...options)
        .slice(1),
    ).toEqual(['0', '4', '9'].map((far) => ['far', far]));
  });

  it('gives only the count after LIMIT 0 0', () => {
    expect(filled().run('FT.AGGREGATE i * LIMIT 0 0 SORTBY 1 @n MAX 1')).toEqual([4]);
  });

  it('keeps ten sorted rows unless MAX or LIMIT says otherwise', () => {
    const { run } = filled();
    for (let n = 10; n < 30; n++) run(`HSET k${n} n ${n}`);
    const count = (rest: string) => run(`FT.AGGREGATE i * SORTBY 2 @n DESC${rest}`).length - 1;
    expect(['', ' MAX 15', ' LIMIT 20 9'].map(count)).toEqual([10, 15, 4]);
    expect(run('FT.AGGREGATE i * LOAD 1 @__key SORTBY 2 @n DESC LIMIT 1 1')[1]).toEqual([
      '__key',
      'k28',
      'n',
      '28',
    ]);
  });
});

describe('the commands', () => {
  it.each([
    ['FT.CREATE x FILTER @n>1 SCHEMA a TAG', 'FILTER'],
    ['FT.CREATE x LANGUAGE german SCHEMA a TEXT', 'LANGUAGE german'],
    ['FT.CREATE x SKIPINITIALSCAN SCHEMA a TEXT', 'SKIPINITIALSCAN'],
    ['FT.CREATE x TEMPORARY 5 SCHEMA a TEXT', 'TEMPORARY'],
    ['FT.CREATE x SCHEMA a TEXT PHONETIC dm:en', 'PHONETIC'],
    ['FT.CREATE x SCHEMA a GEOSHAPE', 'GEOSHAPE'],
    ['FT.SEARCH i * HIGHLIGHT', 'HIGHLIGHT'],
    ['FT.SEARCH i * SLOP 1', 'SLOP'],
    ['FT.SEARCH i * SCORER DISMAX', 'SCORER DISMAX'],
    ['FT.AGGREGATE i * ADDSCORES', 'ADDSCORES'],
    ['FT.CONFIG SET MINPREFIX 1', 'MINPREFIX'],
    ['FT.AGGREGATE i * GROUPBY 0 REDUCE COLLECT 0', 'the reducer COLLECT'],
  ])('refuse %s by name', (line, name) => {
    const { run } = filled();
    expect(() => run(line)).toThrow(`does not support ${name}`);
    expect(run('FT._LIST')).toEqual(['i']);
  });

  it.each([
    ['FT.SEARCH i * SORTBY n SORTBY title', 'Multiple SORTBY'],
    ['FT.AGGREGATE i * SORTBY 1 @n LIMIT 0 2 SORTBY 1 @title', 'Multiple SORTBY'],
    ['FT.SEARCH i * LIMIT 1 0', 'must be 0'],
    ['FT.CREATE x SCHEMA a TAG NOINDEX INDEXMISSING', 'both `NOINDEX` and `INDEXMISSING`'],
  ])('refuse %s as Redis does', (line, message) => {
    expect(() => filled().run(line)).toThrow(message);
  });

  it('describe an index', () => {
    const info = filled().run('FT.INFO i');
    const at = (name: string) => info[info.indexOf(name) + 1];
    expect(at('num_docs')).toBe(4);
    expect(at('attributes')[0]).toEqual(
      'identifier title attribute title type TEXT WEIGHT 1 SORTABLE'.split(' '),
    );
  });

  it.each(['redis@7.4', 'valkey@9.1'] as const)('are unknown to %s', (server) => {
    expect(() => new StandIn({ server }).call('FT._LIST')).toThrow('unknown command');
  });

  it('make no index in a cluster, or outside database 0', () => {
    const create = ['FT.CREATE', 'x', 'SCHEMA', 'a', 'TAG'] as const;
    expect(() => new StandInCluster().nodes[0].call(...create)).toThrow(
      'not supported by a keyloft cluster',
    );
    const client = new WireClient(new StandIn());
    client.send('SELECT', '1');
    expect(client.send(...create)).toContain('Cannot create index on db != 0');
  });
});
