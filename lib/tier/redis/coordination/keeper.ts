import { elapsed, systemClock } from '../../../core/clock.js';
import { KeyloftError } from '../../../core/error.js';
import { type Driver, ignore, Script } from '../driver.js';
import { slotOf, tagIn } from './slots.js';

// The keys of locks and limiters must last until their time and no longer. A TTL gives that only on
// a Redis that does not evict. A `volatile-` policy takes any key that has one, so there they get
// none: their times go in a sorted set, the index, and each script deletes some that are due. An
// `allkeys-` policy can take anything, so there the scripts refuse.
//
// An ACL may withhold INFO and with it the policy. The index is then used too, and is a witness: a
// key that it lists and that has gone early shows that nothing here is safe. So does the loss of the
// index itself, which `found` detects. Its scores below 0 are not times, but notes to that end.

/** The most keys that one script deletes. */
const SWEEP_SIZE = 200;

/** Over a year. No process waits that long to sweep. */
const LONGEST_WATCH = 2 ** 35;

/** What a script replies, having done nothing, if it needs its index as a witness and has none. */
const UNFOUNDED = 2;

const PRELUDE = `
local index, life, mayAsk = table.remove(KEYS), table.remove(ARGV), table.remove(ARGV)
local time = redis.call('TIME')
local micros = time[1] * 1000000 + time[2]
local now = math.floor(micros / 1000)

local info, policy, unbounded = redis.pcall('INFO', 'memory'), nil, nil
if type(info) == 'string' then
  local at = string.find(info, 'maxmemory_policy:', 1, true)
  policy = at and string.match(info, '^[^\\r\\n]+', at + 17)
  unbounded = string.find(info, '\\nmaxmemory:0\\r', 1, true)
end
local indexing = not policy or string.sub(policy, 1, 9) == 'volatile-'
local founded = policy or redis.call('ZSCORE', index, 'founded')
if not founded and mayAsk == 'true' then return { ${UNFOUNDED}, {} } end

local due = redis.call('ZRANGEBYSCORE', index, 0, now, 'LIMIT', 0, ${SWEEP_SIZE})
for _, key in ipairs(due) do
  -- One that has a TTL has been written since, under another policy.
  if redis.call('PTTL', key) == -1 then redis.call('UNLINK', key) end
  redis.call('ZREM', index, key)
end

-- Makes a key last until a time.
local function keep(key, time)
  if not indexing then return redis.call('PEXPIREAT', key, time) end
  redis.call('PERSIST', key)
  redis.call('ZADD', index, time, key)
end

local function drop(key)
  redis.call('UNLINK', key)
  redis.call('ZREM', index, key)
end

-- The policy that may take a key before its time, if there is one, or 'unknown' if one has.
local function threatTo(key)
  if policy then return not indexing and not unbounded and policy ~= 'noeviction' and policy end
  local lostAt = -(tonumber(redis.call('ZSCORE', index, 'lost')) or math.huge)
  if not founded or now < lostAt + life then return 'unknown' end
  local listed = tonumber(redis.call('ZSCORE', index, key)) or 0
  return listed > now and redis.call('EXISTS', key) == 0 and 'unknown'
end
`;

type Kept = Script<[indexing: number, reply: Reply]>;

/** Numbers and threats. A client may be set to give integers as strings. */
type Reply = (number | string)[];

/** A script whose body has `now`, `micros`, `keep`, `drop` and `threatTo`. It returns a list. */
export function keptScript(body: string): Kept {
  return new Script(`${PRELUDE}
local function body() ${body} end
return { indexing and 1 or 0, body() }`);
}

const SWEEP = /* @__PURE__ */ keptScript(`return { #due }`);

/**
 * Makes an index that lasts, and notes whether the server has lost an earlier one. No key could
 * remember that, but Redis's cache of scripts is not subject to `maxmemory`. So each index has a
 * script of its own, and a server that knows the script has had the index.
 */
async function found(driver: Driver, index: string): Promise<void> {
  const name = await driver.use(async (connection) => connection.textOf({ name: index }));
  const script = new Script(`-- ${encodeURIComponent(name)}
if redis.call('ZSCORE', KEYS[1], 'founded') then return end
-- A full Redis allows this, and then every later write of the script.
redis.call('ZREM', KEYS[1], 'lost')
redis.call('ZADD', KEYS[1], -1, 'founded')
if ARGV[1] then redis.call('ZADD', KEYS[1], -1000 * (redis.call('TIME')[1] + 1), 'lost') end`);
  await script.run(driver, [index], ['known'], []);
}

/** The error for a threat that a script returned. */
export function unsafe(policy: string): KeyloftError {
  const why =
    policy === 'unknown'
      ? 'Redis lost a key early, as under an allkeys- maxmemory-policy, and INFO does not tell its policy'
      : `Redis may evict any key under maxmemory-policy ${policy}`;
  return new KeyloftError(
    `UNSAFE_EVICTION ${why}; locks and limiters need noeviction or a volatile- policy`,
  );
}

export const isCrossSlot = (error: unknown): boolean => String(error).includes('CROSSSLOT');

/** Runs the scripts of one client's locks and limiters, and sweeps up when they fall silent. */
export class Keeper {
  readonly #driver: Driver;
  /** Whether a script's keys must share a slot, so that each slot needs an index of its own. */
  #hasSlots: boolean;
  /** When each pending sweep is due, by its index and the life that it follows. */
  readonly #sweeps = new Map<string, number>();

  constructor(driver: Driver) {
    this.#driver = driver;
    this.#hasSlots = driver.isCluster;
  }

  /** The hash tag of the index that lists `key`. The keys of one script must have the same. */
  tagOf(key: string): number {
    return this.#hasSlots ? tagIn(slotOf(this.#driver.prefix + key)) : 0;
  }

  /**
   * Runs a script, whose last key is a receipt: a place to note that the request called `id` has been
   * served. The keys that it writes are due within `life`.
   */
  async run(
    script: Kept,
    request: { keys: string[]; id: string; args: string[]; life: number },
  ): Promise<Reply> {
    const { keys, id, args, life } = request;
    const hadSlots = this.#hasSlots;
    const base = `keyloft:{${this.tagOf(keys[0])}}`;
    const index = `${base}:due`;
    try {
      const all = [...keys, `${base}:served:${id}`, index];
      const send = (mayAsk: boolean): Promise<[number, Reply]> =>
        script.run(this.#driver, all, [...args, String(mayAsk), String(life)]);
      let [indexing, reply] = await send(true);
      if (Number(indexing) === UNFOUNDED) {
        await found(this.#driver, index);
        [indexing, reply] = await send(false);
      }
      if (Number(indexing) && life < LONGEST_WATCH) this.#sweepAfter(index, life);
      return reply;
    } catch (error) {
      if (hadSlots || !isCrossSlot(error)) throw error;
      // A proxy can show a cluster as one server.
      this.#hasSlots = true;
      return this.run(script, request);
    }
  }

  /** Each request puts the sweep off, since it has swept for itself. */
  #sweepAfter(index: string, life: number): void {
    const name = `${life} ${index}`;
    const isPending = this.#sweeps.has(name);
    // Redis's clock may be a little slower than ours.
    this.#sweeps.set(name, elapsed(systemClock) + life * 1.01 + 50);
    const look = (): void => {
      const left = this.#sweeps.get(name)! - elapsed(systemClock);
      if (left > 0) return void systemClock.setTimer(look, left);
      this.#sweeps.delete(name);
      // Whatever is missed stays in the index, for any process's next request.
      this.#sweep(index).catch(ignore);
    };
    if (!isPending) look();
  }

  async #sweep(index: string): Promise<void> {
    const [, swept] = await SWEEP.run(this.#driver, [index], ['false', '0']);
    if (Number(swept[0]) === SWEEP_SIZE) return this.#sweep(index);
  }
}

const keepers = /* @__PURE__ */ new WeakMap<Driver, Keeper>();

export function keeperOf(driver: Driver): Keeper {
  if (!keepers.has(driver)) keepers.set(driver, new Keeper(driver));
  return keepers.get(driver)!;
}
