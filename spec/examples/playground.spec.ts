import { ManualClock } from 'keyloft';
import { StandIn } from 'keyloft/stand-in';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { jobs } from '../../examples/playground/charts/jobs.js';
import { Client } from '../../examples/playground/console/client.js';
import { KeyLister } from '../../examples/playground/console/key-lister.js';
import { USAGES } from '../../examples/playground/console/usages.js';

let clock: ManualClock;
let redis: StandIn;
let client: Client;
let screen: string[];
const onChange = vi.fn();

beforeEach(() => {
  clock = new ManualClock();
  redis = new StandIn({ clock });
  redis.db.set('greeting', 'hello');
  screen = [];
  client = new Client(
    redis,
    (output) => {
      if (output.kind === 'clear') screen = [];
      else if (output.style !== 'command') screen.push(output.text);
    },
    onChange,
  );
});

/** Enters the lines at once, and returns what they print. */
function enter(...lines: string[]) {
  screen = [];
  client.enter(lines.join('\r\n'));
  return screen;
}

describe("the console's session", () => {
  it('runs each pasted line as its own command', () => {
    expect(enter('DEL tmp', '', ' GET greeting ')).toEqual(['(integer) 0', '"hello"']);
  });

  it('refuses bad quotes, and keeps the database and the transaction', () => {
    expect(enter('SELECT 3', 'MULTI', "SET name O'Brien", 'FLUSHDB', 'EXEC')).toEqual([
      'OK',
      'OK',
      expect.stringContaining('unbalanced'),
      'QUEUED',
      '1) OK',
    ]);
    expect(redis.db.get('greeting')).toBe('hello');
  });

  it('sends a line that is too long for an inline command, and any bytes', () => {
    expect(enter(`SET a "é\\xff${'x'.repeat(70_000)}"`, 'STRLEN a')[1]).toBe('(integer) 70003');
  });

  it.each([
    'BLPOP nothing 0',
    'XREAD BLOCK 0 STREAMS nothing $',
    'WAIT 1 0',
    'SUBSCRIBE a\nPSUBSCRIBE b*\nSSUBSCRIBE c',
    'MONITOR',
    'CLIENT PAUSE 100000\nPING',
    'QUIT',
    'CLIENT KILL TYPE normal SKIPME no',
    'CONFIG SET requirepass secret\nQUIT',
  ])('keeps its database, protocol and name after %j', (lines) => {
    enter('SELECT 3', 'HELLO 3 SETNAME me', lines);
    client.stop();
    expect(client.prompt).toMatchObject({ database: 3, isWaiting: false });
    expect(enter('CLIENT INFO')).toEqual([expect.stringMatching(/name=me .*=N db=3 .*resp=3/)]);
  });

  it("shows the user's commands under MONITOR, and not the key browser's", async () => {
    enter('MONITOR', 'ECHO hi');
    const keys = new KeyLister(redis);
    keys.choose('greeting');
    keys.list(0);
    await new Promise(setImmediate);
    expect(screen.filter((line) => line.includes('] "'))).toEqual([
      expect.stringContaining('"ECHO" "hi"'),
    ]);
  });

  it('keeps a WATCH when a wait is stopped', () => {
    enter('WATCH greeting', 'BLPOP nothing 0');
    client.stop();
    expect(enter('DEL greeting', 'MULTI', 'PING', 'EXEC').at(-1)).toBe('(nil)');
  });

  it('does not run the rest of a transaction that went with its connection', () => {
    expect(enter('MULTI', 'QUIT', 'DEL greeting').at(-1)).toMatch(/lost.\nNot run: DEL greeting/);
    expect(enter('GET greeting')).toEqual(['"hello"']);
  });

  it.each([
    ['is stopped', () => client.stop()],
    ['times out', () => clock.advance(5000)],
  ])('holds what is typed during a wait, and runs it when that %s', async (_, end) => {
    enter('BLPOP nothing 5');
    expect(enter('SET a 1', 'GET a')).toEqual([]);
    expect(client.prompt).toMatchObject({ isWaiting: true, pending: ['SET a 1', 'GET a'] });
    onChange.mockClear();
    end();
    await Promise.resolve();
    expect(screen.slice(-3)).toEqual(['(nil)', 'OK', '"1"']);
    expect(onChange).toHaveBeenCalledOnce();
  });

  it('does nothing when there is no wait to stop', () => {
    enter('MULTI', 'CLEAR');
    client.stop();
    expect([screen, client.prompt.inTransaction]).toEqual([[], true]);
  });
});

describe('HELP', () => {
  it.each([
    ['HELP', /HELP SET[^]*Groups: .*@hash/],
    ['help get', /^GET key\nReads a string/],
    ['HELP @list', /BLPOP, .*RPUSH/],
    ['HELP @json', /JSON.GET, /],
    ['HELP hash', /HDEL, /],
    ['HELP getrange', /^GETRANGE takes 3 arguments/],
    ['HELP config', /^CONFIG GET, /],
    ['HELP config get', /1 or more arguments.*\n.*commands\/config-get$/],
    ['HELP nonsense', /no command or group/],
  ])('answers %j without joining a transaction', (line, answer) => {
    expect(enter('MULTI', line, 'EXEC')).toEqual(['OK', expect.stringMatching(answer), '(empty)']);
  });

  it('gives each command as many required arguments as the stand-in asks for', () => {
    for (const [name, [syntax]] of USAGES) {
      const [[, arity]] = redis.call('COMMAND', 'INFO', name) as [string, number][];
      const required = `${name} ${syntax}`.replace(/\[.*?\]/g, '').match(/\S+/g);
      expect(required, name).toHaveLength(Math.abs(arity));
    }
  });
});

describe('the key browser', () => {
  const valueIn = (keys: KeyLister) => keys.list(2).rows.find(({ name }) => name === 'k')!.value;

  it.each([
    ['SET k "a\\xff"', '"a\\xff"'],
    ['RPUSH k a b', '"a"\n"b"'],
    ['SADD k a', '"a"'],
    ['HSET k a b', '"a": "b"'],
    ['ZADD k 2 a 1 b', '"b": 1\n"a": 2'],
    ['XADD k 1-1 a b', '1-1\n  "a": "b"'],
    [`JSON.SET k $ '{"a":[1,"é"]}'`, JSON.stringify({ a: [1, 'é'] }, null, 2)],
    ['BF.ADD k a', expect.stringContaining('"Capacity": 100')],
    [`RPUSH k ${'a '.repeat(1000)}`, `${'"a"\n'.repeat(100)}… (1,000 in all)`],
    ['SETRANGE k 1000000 a', expect.stringMatching(/^.{10000}…$/)],
  ])(
    "shows a value, and leaves the user's transaction and the key's age alone: %#",
    (line, value) => {
      enter('SELECT 2', line, 'MULTI');
      clock.advance(60_000);
      const keys = new KeyLister(redis);
      keys.choose('k');
      expect(valueIn(keys)).toEqual(value);
      expect(enter('EXEC', 'OBJECT IDLETIME k')).toEqual(['(empty)', '(integer) 60']);
    },
  );

  it('follows a change, and closes a key that is chosen again', () => {
    const keys = new KeyLister(redis);
    keys.choose('k');
    for (const expected of ['"1"', '"2"']) {
      enter('SELECT 2', 'INCR k');
      keys.forgetValue();
      expect(valueIn(keys)).toBe(expected);
    }
    keys.choose('k');
    expect(valueIn(keys)).toBeUndefined();
  });
});

it('plots the few entries that are enough, however many keys come only once', async () => {
  const lines = Array.from({ length: 6000 }, (_, n) => (n % 2 ? `hot:${n % 4}` : `once:${n}`));
  const LRU = 2;
  const points = [];
  for await (const point of jobs.hitRatio({ log: new File([lines.join('\n')], 'log') })) {
    points.push([point.capacity, Math.round(100 * point.ratios[LRU])]);
  }
  expect(points.slice(0, 3).flat()).toEqual([1, 0, 2, 0, 5, 50]);
  expect(points.at(-1)).toEqual([3002, 50]);
});
