import { Script } from './driver.js';

// A name's entries are spread over shards, each with a hash tag of its own, so every script stays
// within one slot. For a shard S and a key's id, Redis holds:
//
//   S             a hash: the shard's generation and server, and its latest tag deletions, numbered
//   S:id          a record: the generation, two times, the tags' stamps, the tags and the value
//   S:lease:id    a hash: who is loading the key, since which generation and deletion
//   S:tag:id      the tag's stamp
//   S:witness:    a hash that shows a restart or a failover to a process that is refused INFO
//
// An entry counts only while the generation and its tags' stamps are those that it was stored
// under. So `clear` and `deleteTag` delete one key a shard, and whatever Redis evicts can cause a
// miss but never a stale hit, as the loss of an index of a tag's keys would. Every key expires.
// A shard counts only on the server that made it, and only until that restarts or is demoted, since
// a restart or a failover can undo a deletion that had been confirmed.
// An entry's times are distances from its expiry, so no two clocks are ever compared.

const PRELUDE = `
local shard = KEYS[1]
-- A load that more tag deletions than this overtake can't tell whether they concern it.
local REMEMBERED = 1024
local RECORD = '^([^\\t]+)\\t(%d+)\\t(%d+)\\t([^\\t]*)\\t([^\\t]*)\\t()'

-- The fields of a hash. A key of another type is deleted.
local function read(key, ...)
  local fields = redis.pcall('HMGET', key, ...)
  if not fields.err then return fields end
  if not string.find(fields.err, 'WRONGTYPE', 1, true) then error(fields) end
  redis.call('DEL', key)
  return {}
end

-- A full Redis lets a script finish once it has made a write, even one that changes nothing.
local hasWritten = false
local function writeEvenIfFull()
  hasWritten = hasWritten or redis.call('HDEL', shard, '')
end

-- Fails while the slot is moving, as a command for two keys does if one is missing. A key made on
-- the new node might still be on the old one too, and that would stop the migration.
local function checkSlot() redis.call('MGET', shard, shard .. ':') end

-- An id of 40 digits from INFO, or nothing if an ACL or a proxy withholds it.
local function serverId(section, label)
  local info = redis.pcall('INFO', section)
  local at = type(info) == 'string' and string.find(info, label, 1, true)
  return at and string.sub(info, at + #label, at + #label + 39) or ''
end

local state = read(shard, 'generation', 'deletions', 'server')
local generation, deletions, server = state[1], tonumber(state[2]) or 0, state[3]

-- Without INFO, a server's process is known by the witness, of which no copy is alike. It is kept
-- from replicas and the log. It has held a long value, and so has a large encoding that a snapshot
-- does not keep. And that encoding orders its fields by a seed that each process draws for itself.
local witness = shard .. ':witness:'
local function encoding()
  local name = redis.pcall('OBJECT', 'ENCODING', witness)
  return type(name) == 'string' and name or ''
end

-- A look-up in the witness could move its fields, so they are only ever listed.
local function process()
  local name, order = encoding(), table.concat(redis.pcall('HKEYS', witness))
  if name == 'hashtable' and order ~= '' then return order end
  -- An address in the server is a last resort: it can recur, and SCRIPT FLUSH can change it.
  return name .. order .. tostring(redis)
end

-- It signs in both ways, since the next process to come may have another ACL.
local function sign()
  redis.call('UNLINK', witness)
  pcall(redis.set_repl, redis.REPL_NONE)
  -- How long is long is a setting of the server's.
  for power = 7, 23, 4 do
    redis.call('HSET', witness, 'long', string.rep(' ', 2 ^ power))
    if not string.find(encoding(), 'list') then break end
  end
  for field in string.gmatch('abcdefghijklmnopqrstuvwxyz', '.') do
    redis.call('HSET', witness, field, '')
  end
  redis.call('HDEL', witness, 'long')
  pcall(redis.set_repl, redis.REPL_ALL)
  redis.call('HSET', shard, 'server', serverId('replication', 'master_replid:'),
    'run', serverId('server', 'run_id:'), 'process', process())
end

-- Ends the shard unless this server has held it, as a primary, since it was signed.
local function checkServer()
  if not generation then return end
  local replication = server == '' and '' or serverId('replication', 'master_replid:')
  if replication == '' then
    if redis.call('HGET', shard, 'process') == process() then return end
  elseif replication == server then
    return
  elseif redis.call('HGET', shard, 'run') == serverId('server', 'run_id:')
    and not string.find(serverId('replication', 'master_replid2:'), '[^0]') then
    -- The id also changes when a first replica attaches. A promotion would have kept the old one.
    writeEvenIfFull()
    return redis.call('HSET', shard, 'server', replication)
  end
  checkSlot()
  redis.call('UNLINK', shard)
  generation, deletions = nil, 0
end

-- The time keeps it unique even if a client sends a command twice.
local function newStamp()
  return ARGV[1] .. table.concat(redis.call('TIME'), '.')
end

-- Gives a true value if the key needed more life.
local function keep(key, life)
  return redis.call('PTTL', key) < tonumber(life) and redis.call('PEXPIRE', key, life)
end

local function keepShard(life)
  if not generation then
    checkSlot()
    generation = newStamp()
    redis.call('HSET', shard, 'generation', generation)
    sign()
  end
  if keep(shard, life) then redis.call('PEXPIRE', witness, life) end
end

local function idOf(entry) return string.sub(entry, #shard + 2) end
local function leaseOf(entry) return shard .. ':lease:' .. idOf(entry) end
local function eachTag(tags) return string.gmatch(tags, '[^\\n]+') end

-- The stamps of the tags, joined. With a life, they are made to exist for that long.
local function stampsOf(tags, life)
  local stamps = ''
  for tag in eachTag(tags) do
    local key = shard .. ':tag:' .. tag
    local stamp = redis.pcall('GET', key)
    if type(stamp) ~= 'string' then
      stamp = life and newStamp() or ''
      if life then
        checkSlot()
        redis.call('SET', key, stamp)
      end
    end
    if life then keep(key, life) end
    stamps = stamps .. stamp .. ' '
  end
  return stamps
end
`;

/** The outcomes of a look-up, besides the milliseconds left of another process's lease. */
export const HIT = 0;
export const LEASED = -1;
const MISS = -2;

/** What precedes a record's value. It captures the two times and the tags. */
export const RECORD_HEAD = /^[^\t]+\t(\d+)\t(\d+)\t[^\t]*\t([^\t]*)\t/;

/**
 * Reads entries, and takes the lease of each that will not do. The keys are the shard and the
 * entries. The arguments are a token, the length of a lease, and for each entry how long it may
 * have been stale, or else `due` to accept it until it is due for a refresh, or `never`. With
 * `?` before that, no lease is taken or awaited. The reply has three items for each: the outcome,
 * the life left or -2 if there is none, and the record.
 */
export const LOOK_UP = /* @__PURE__ */ new Script<(number | string)[]>(`${PRELUDE}
checkServer()

local function lease(entry)
  local key = leaseOf(entry)
  local holder = read(key, 'owner', 'generation')
  local left = holder[1] and redis.call('PTTL', key) or 0
  writeEvenIfFull()
  if left > 0 and holder[1] ~= ARGV[1] and holder[2] == generation then
    redis.call('HSET', key, 'awaited', '1')
    return left
  end
  keepShard(ARGV[2])
  redis.call('HSET', key, 'owner', ARGV[1], 'generation', generation, 'deletions', deletions)
  redis.call('PEXPIRE', key, ARGV[2])
  return ${LEASED}
end

local records, findings = redis.call('MGET', unpack(KEYS, 2)), {}
for i = 1, #records do
  local entry, accepts, record = KEYS[i + 1], ARGV[i + 2], records[i] or ''
  local left, hit, peeks = redis.call('PTTL', entry), false, string.sub(accepts, 1, 1) == '?'
  if peeks then accepts = string.sub(accepts, 2) end
  local made, stale, due, stamps, tags = string.match(record, RECORD)
  if made and made == generation and left >= 0 and (tags == '' or stampsOf(tags) == stamps) then
    hit = accepts ~= 'never' and left > (accepts == 'due' and 0 + due or stale - accepts)
  elseif left ~= -2 then
    redis.call('DEL', entry)
    -- An outdated record is as good as none. Anything else is for the client to report.
    record, left = '', made and -2 or 0
  end
  local outcome = hit and ${HIT} or peeks and ${MISS} or lease(entry)
  findings[3 * i - 2], findings[3 * i - 1], findings[3 * i] = outcome, left, record
end
return findings
`);

/**
 * Changes entries and leases, and gives 1 for each change that was allowed. The keys are the shard
 * and the entries. The arguments are a token, the channel, the writer and its era, and for each
 * entry: the action, the lease's owner if it needs one, the value, the tags, the life, and the
 * record's two times. With none of these, all are deleted.
 *
 * A Redis that is full and can't evict takes no value, and deletes the old one all the same.
 *
 * A write that its client gave up on may still arrive, and on Cluster even after the deletion that
 * was replayed to cover it. Each failure begins a new era, and earlier eras are then refused.
 */
export const WRITE = /* @__PURE__ */ new Script<number[]>(`
-- This stores nothing. It must come before any other write, after which Redis refuses none.
local trial = redis.pcall('SET', KEYS[1] .. ':room', '', 'XX')
local full = type(trial) == 'table' and string.find(trial.err or '', 'OOM', 1, true)
${PRELUDE}
if full then writeEvenIfFull() end
-- What a lease's holder stores belongs to the lease's generation, and is checked when it is read.
if ARGV[3] ~= '' then
  checkServer()
  local writer = shard .. ':writer:' .. ARGV[3]
  if tonumber(ARGV[4]) < (tonumber(redis.pcall('GET', writer)) or 0) then return {} end
  if ARGV[4] ~= '0' then redis.call('SET', writer, ARGV[4], 'EX', 3600) end
end

local function overtaken(lease, tags)
  if lease[2] ~= generation then return true end
  local since = tonumber(lease[3])
  for tag in eachTag(tags) do
    local deletedAt = tonumber(redis.call('HGET', shard, tag)) or 0
    if deletedAt > since or deletions - since > REMEMBERED then return true end
  end
end

local function markStale(entry)
  local record, left = tostring(redis.pcall('GET', entry)), redis.call('PTTL', entry)
  local made, stale, _, stamps, tags, at = string.match(record, RECORD)
  local value = made and string.sub(record, at)
  if not made or value == '-' or left < 0 then return redis.call('DEL', entry) end
  local times = string.format('%d\\t%d', math.max(left, tonumber(stale)), left)
  redis.call('SET', entry, table.concat({ made, times, stamps, tags, value }, '\\t'), 'KEEPTTL')
end

local function write(entry, action, owner, value, tags, life, times)
  local key = leaseOf(entry)
  local lease = read(key, 'owner', 'generation', 'deletions', 'awaited')
  if owner ~= '' and lease[1] ~= owner then return 0 end
  if action == 'renew' then
    if generation then keepShard(life) end
    return redis.call('PEXPIRE', key, life)
  end
  redis.call('DEL', key)
  if lease[4] then redis.call('PUBLISH', ARGV[2], 'wake ' .. idOf(entry)) end
  if owner ~= '' and overtaken(lease, tags) then return 0 end
  if action == 'stale' then
    markStale(entry)
  elseif action == 'delete' or (action == 'store' and full) then
    redis.call('DEL', entry)
  elseif action == 'store' then
    keepShard(life)
    local fields = { generation, times, stampsOf(tags, life), tags, value }
    redis.call('SET', entry, table.concat(fields, '\\t'), 'PX', life)
  end
  return 1
end

local allowed = {}
for i = 2, #KEYS do
  if ARGV[5] then
    allowed[i - 1] = write(KEYS[i], unpack(ARGV, 6 * i - 7, 6 * i - 2))
  else
    write(KEYS[i], 'delete', '')
  end
end
return allowed
`);

/** Deletes its key. For a shard, that ends its entries and its leases. */
export const UNLINK = /* @__PURE__ */ new Script<number>(`return redis.call('UNLINK', KEYS[1])`);

/**
 * Ends the entries with the tags that are its arguments. A load's tags are not known until it ends,
 * so the shard notes each deletion for `WRITE` to check: by tag, and in a ring for forgetting.
 */
export const DELETE_TAGS = /* @__PURE__ */ new Script<null>(`${PRELUDE}
checkServer()
for _, tag in ipairs(ARGV) do
  redis.call('DEL', shard .. ':tag:' .. tag)
  if generation then
    deletions = deletions + 1
    local place = deletions % REMEMBERED
    local oldest = redis.call('HGET', shard, place)
    if oldest and tonumber(redis.call('HGET', shard, oldest)) == deletions - REMEMBERED then
      redis.call('HDEL', shard, oldest)
    end
    redis.call('HSET', shard, place, tag, tag, deletions, 'deletions', deletions)
  end
end
`);

/**
 * Gives the place of the latest message, after publishing one if there is one. The key is a counter,
 * which is a shard with no entries, whose generation names the series. The arguments are a token, the
 * key's life, the channel, the sender and the news. A series opens with a message, even an empty one,
 * which tells every process that the last one has ended.
 */
export const ANNOUNCE = /* @__PURE__ */ new Script<[series: string, number: number]>(`${PRELUDE}
checkServer()
writeEvenIfFull()
keepShard(ARGV[2])
local number = tonumber(redis.call('HGET', shard, 'number')) or 0
if ARGV[5] or number == 0 then
  number = redis.call('HINCRBY', shard, 'number', 1)
  local message = string.format('%s %d %s %s', generation, number, ARGV[4], ARGV[5] or '{}')
  redis.call('PUBLISH', ARGV[3], message)
end
return { generation, number }
`);
