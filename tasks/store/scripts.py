"""The changes to a job that must be atomic, in Redis's Lua.

grader:job:ID        hash: the job
grader:work:ID       hash: what its tasks have worked out so far
grader:spent:ID      hash: the CPU seconds that each of its submissions has taken
grader:open:QUEUE    sorted set: unfinished jobs, by when they last made progress
grader:room:QUEUE    number: the memory that those jobs may yet need
grader:room:batches  hash: the memory that each running batch's results may yet need
grader:batch:ID      hash: a batch, whose slices are the jobs ID.0, ID.1, ...
grader:deliveries    sorted set: "ID CHANNEL", by when it is next due
grader:counts        hash: counters for /metrics
"""

FORMAT = 1

_COMMON = """
local clock = redis.call('TIME')
local now = clock[1] .. '.' .. string.format('%06d', tonumber(clock[2]))
local id = ARGV[1]
local job, work = 'grader:job:' .. id, 'grader:work:' .. id

local function outlive(key, ttl)
  if redis.call('TTL', key) < tonumber(ttl) then redis.call('EXPIRE', key, ttl) end
end

local function open(name, queue, ttl)
  redis.call('ZADD', 'grader:open:' .. queue, now, name)
  outlive('grader:open:' .. queue, ttl)
end

-- Queues are first in, first out, so every job can grow to its largest before any finishes.
local function reserve(name, queue, ttl)
  local key, total = 'grader:job:' .. name, 'grader:room:' .. queue
  -- Jobs that expired never gave their room back.
  if redis.call('EXISTS', 'grader:open:' .. queue) == 0 then redis.call('DEL', total) end
  local room = string.format('%d', 3 * redis.call('HSTRLEN', key, 'payload') + 30000)
  redis.call('HSET', key, 'room', room)
  redis.call('INCRBY', total, room)
  outlive(total, ttl)
  open(name, queue, ttl)
end

local function leave(name, queue)
  local room = redis.call('HGET', 'grader:job:' .. name, 'room')
  local was_open = redis.call('ZREM', 'grader:open:' .. queue, name) == 1
  if was_open and room and redis.call('EXISTS', 'grader:room:' .. queue) == 1 then
    redis.call('DECRBY', 'grader:room:' .. queue, room)
  end
  if redis.call('EXISTS', 'grader:open:' .. queue) == 0 then
    redis.call('DEL', 'grader:room:' .. queue)
  end
end

local function close(name, queue)
  redis.call('DEL', 'grader:work:' .. name, 'grader:spent:' .. name)
  leave(name, queue)
end

local function is_open()
  local status = redis.call('HGET', job, 'status')
  return status == 'queued' or status == 'running'
end

local function start_next_slice(name)
  local batch = 'grader:batch:' .. name
  local state = redis.call('HMGET', batch, 'status', 'started', 'slices', 'ttl')
  if state[1] ~= 'running' or tonumber(state[2]) >= tonumber(state[3]) then return '' end
  local slice = name .. '.' .. state[2]
  redis.call('HINCRBY', batch, 'started', 1)
  if redis.call('EXISTS', 'grader:job:' .. slice) == 1 then reserve(slice, 'bulk', state[4]) end
  return slice
end
"""

# ARGV: id, queue, ttl, most open jobs, idempotency key or '', then fields and values.
ACCEPT = (
    _COMMON
    + """
local queue, ttl, claim = ARGV[2], ARGV[3], 'grader:idempotency:' .. ARGV[5]
local earlier = ARGV[5] ~= '' and redis.call('GET', claim)
if earlier and redis.call('EXISTS', 'grader:job:' .. earlier) == 1 then return {earlier, ''} end
if redis.call('EXISTS', job) == 1 then return {id, now} end
if redis.call('ZCARD', 'grader:open:' .. queue) >= tonumber(ARGV[4]) then return {'', ''} end
redis.call('HSET', job, 'queue', queue, 'ttl', ttl, 'status', 'queued', 'created', now)
for i = 6, #ARGV, 2 do redis.call('HSET', job, ARGV[i], ARGV[i + 1]) end
redis.call('EXPIRE', job, ttl)
if ARGV[5] ~= '' then redis.call('SET', claim, id, 'EX', ttl) end
reserve(id, queue, ttl)
return {id, now}
"""
)

# ARGV: id, step, then the fields of the work to read.
BEGIN = (
    _COMMON
    + """
if not is_open() then return {} end
local state = redis.call('HMGET', job, 'queue', 'ttl', 'kind', 'format')
redis.call('HSET', job, 'status', 'running')
open(id, state[1], state[2])
local tries = redis.call('HINCRBY', work, 'tries:' .. ARGV[2], 1)
redis.call('EXPIRE', work, state[2])
local spent = redis.call('HGETALL', 'grader:spent:' .. id)
local found = {tries, state[4], state[3], state[1], spent}
for i = 3, #ARGV do found[#found + 1] = redis.call('HGET', work, ARGV[i]) or '' end
return found
"""
)

# ARGV: id, step, then fields and values. The first value stored wins, so that repeats agree.
SAVE = (
    _COMMON
    + """
if not is_open() then return '' end
local state = redis.call('HMGET', job, 'queue', 'ttl')
for i = 3, #ARGV, 2 do redis.call('HSETNX', work, ARGV[i], ARGV[i + 1]) end
redis.call('HDEL', work, 'tries:' .. ARGV[2])
redis.call('EXPIRE', work, state[2])
open(id, state[1], state[2])
return now
"""
)

# ARGV: id, status, result, correct, incorrect, needs review, errors, then the latency buckets.
# It deletes before it writes, because Redis lets a script that has begun go on when it is full.
FINISH = (
    _COMMON
    + """
if not is_open() then return {} end
redis.call('HDEL', job, 'payload')
local state = redis.call('HMGET', job, 'queue', 'ttl', 'created', 'batch', 'channels', 'kind')
local queue, ttl = state[1], state[2]
redis.call('HSET', job, 'status', ARGV[2], 'result', ARGV[3], 'finished', now)
redis.call('EXPIRE', job, ttl)
close(id, queue)
local total = 0
for i, outcome in ipairs({'correct', 'incorrect', 'needs_review', 'error'}) do
  if ARGV[3 + i] ~= '0' then
    total = total + tonumber(ARGV[3 + i])
    redis.call('HINCRBY', 'grader:counts', 'outcome ' .. outcome, ARGV[3 + i])
  end
end
local seconds, bucket = math.max(tonumber(now) - tonumber(state[3]), 0), '+Inf'
for i = #ARGV, 8, -1 do if seconds <= tonumber(ARGV[i]) then bucket = ARGV[i] end end
redis.call('HINCRBY', 'grader:counts', 'latency ' .. queue .. ' ' .. bucket, 1)
local milliseconds = string.format('%d', math.floor(seconds * 1000))
redis.call('HINCRBY', 'grader:counts', 'milliseconds ' .. queue, milliseconds)
outlive('grader:counts', 2592000)
for channel in string.gmatch(state[5] or '', '%S+') do
  redis.call('ZADD', 'grader:deliveries', tonumber(now) + 5, id .. ' ' .. channel)
  outlive('grader:deliveries', ttl)
end
local slice = ''
if state[4] and redis.call('EXISTS', 'grader:batch:' .. state[4]) == 1 then
  local batch = 'grader:batch:' .. state[4]
  redis.call('HINCRBY', batch, 'marked', string.format('%d', total))
  redis.call('HINCRBY', batch, 'errors', ARGV[7])
  local finished = redis.call('HINCRBY', batch, 'finished', 1)
  if finished == tonumber(redis.call('HGET', batch, 'slices')) then
    redis.call('HSET', batch, 'status', 'done')
    redis.call('HDEL', 'grader:room:batches', state[4])
  elseif redis.call('HEXISTS', 'grader:room:batches', state[4]) == 1 then
    local room = redis.call('HGET', job, 'result_room')
    if room then redis.call('HINCRBY', 'grader:room:batches', state[4], '-' .. room) end
  end
  slice = start_next_slice(state[4])
end
redis.call('PUBLISH', 'grader:finished', id)
return {now, slice, state[5] or ''}
"""
)

# ARGV: id, queue, the time before which no progress is a stall. Only one sweeper gets the job.
CLAIM = (
    _COMMON
    + """
local since = redis.call('ZSCORE', 'grader:open:' .. ARGV[2], id)
if not since or tonumber(since) > tonumber(ARGV[3]) then return {} end
if not is_open() then
  close(id, ARGV[2])
  return {}
end
local ttl = redis.call('HGET', job, 'ttl')
open(id, ARGV[2], ttl)
local drives = redis.call('HINCRBY', work, 'drives', 1)
redis.call('EXPIRE', work, ttl)
return {now, drives}
"""
)

# ARGV: id, the queue to move it to.
MOVE = (
    _COMMON
    + """
if not is_open() then return '' end
local state = redis.call('HMGET', job, 'queue', 'ttl')
if state[1] ~= ARGV[2] then
  leave(id, state[1])
  redis.call('HSET', job, 'queue', ARGV[2])
  reserve(id, ARGV[2], state[2])
end
return now
"""
)

# ARGV: id.
FORGET = (
    _COMMON
    + """
local queue = redis.call('HGET', job, 'queue')
if queue then close(id, queue) end
return redis.call('DEL', job)
"""
)

# ARGV: the batch's id, ttl, slices, submissions, slices to start, format, its results' room.
COMMIT_BATCH = (
    _COMMON
    + """
local batch, started = 'grader:batch:' .. id, {now}
if redis.call('EXISTS', batch) == 1 then return started end
for n = 0, tonumber(ARGV[3]) - 1 do
  if redis.call('EXPIRE', job .. '.' .. n, ARGV[2]) == 0 then return {} end
end
redis.call('HSET', batch, 'format', ARGV[6], 'status', 'running', 'ttl', ARGV[2], 'created', now,
  'slices', ARGV[3], 'total', ARGV[4], 'started', 0, 'finished', 0, 'marked', 0, 'errors', 0)
redis.call('EXPIRE', batch, ARGV[2])
redis.call('HSET', 'grader:room:batches', id, ARGV[7])
outlive('grader:room:batches', ARGV[2])
for n = 1, tonumber(ARGV[5]) do started[n + 1] = start_next_slice(id) end
return started
"""
)

# ARGV: the batch's id.
CANCEL_BATCH = (
    _COMMON
    + """
local batch = 'grader:batch:' .. id
if redis.call('HGET', batch, 'status') ~= 'running' then return 0 end
redis.call('HDEL', 'grader:room:batches', id)
for n = 0, tonumber(redis.call('HGET', batch, 'slices')) - 1 do
  if redis.call('HDEL', job .. '.' .. n, 'payload') == 1 then
    redis.call('HSET', job .. '.' .. n, 'status', 'cancelled')
    close(id .. '.' .. n, 'bulk')
  end
end
redis.call('HSET', batch, 'status', 'cancelled')
return 1
"""
)

# ARGV: a duty, who wants it, and for how many milliseconds.
HOLD = """
local key = 'grader:duty:' .. ARGV[1]
local holder = redis.call('GET', key)
if holder and holder ~= ARGV[2] then return 0 end
redis.call('SET', key, ARGV[2], 'PX', ARGV[3])
return 1
"""

# ARGV: names, each with the milliseconds that it is charged. Gives how many each then owes.
CHARGE = """
local owed = {}
for i = 1, #ARGV, 2 do
  local key = 'grader:limit:' .. ARGV[i]
  local debt = math.max(redis.call('PTTL', key), 0) + tonumber(ARGV[i + 1])
  redis.call('SET', key, '', 'PX', debt)
  owed[#owed + 1] = debt
end
return owed
"""
