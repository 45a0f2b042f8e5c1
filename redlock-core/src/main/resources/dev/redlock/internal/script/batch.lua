-- Runs any batch. Its inputs are the names of request.lua.
--
-- An operation's function takes its first and last index in KEYS, the position before its first
-- counter name, and its arguments. It replies with a token, a code, or a list that starts with a code.

local revokedKey = KEYS[2]

-- This write changes nothing, and shows whether the server takes writes. A server that is out of
-- memory takes them from a script that has already written, so releases and renewals still work.
local trial = redis.pcall('ZADD', revokedKey, 'XX', '0', '')
local writeError = type(trial) == 'table' and trial.err
local writable = not writeError or writeError:find('OOM', 1, true) and call('ZREM', revokedKey, '')
local failure = writeError and { FAILED, writeError }

local identity, epoch, wait, voteAt, floor =
  restartWait(stateKey, stored, now, writable and told or 0, writable and ARGV[2] or '')
local voting = identity and now >= voteAt

-- The batch is uncontended if none of its keys has a queue or is of another type. Then no operation
-- needs to ask.
local values, records, strings = {}, {}, 0
local releasedFields = {}
for i = 1, releases do releasedFields[i] = '\255' .. KEYS[2 + i] end
local releasedRecords = releases > 0 and call('HMGET', stateKey, unpack(releasedFields))
for i = 1, keyCount do
  local key, value = KEYS[2 + i], found[i]
  if value then values[key] = value end
  if i <= releases then
    records[key] = releasedRecords[i]
  else
    records[key], strings = stored[beforeRecords + i], value and strings + 1 or strings
  end
end
local uncontended = existing == strings

local changed, write, save = changesTo(stateKey)

-- A position counts in the list of counter names.
local tokens = {
  counter = function(position)
    return tonumber(changed[ARGV[5 + position]] or stored[beforeCounters + position]) or 0
  end,
  raise = function(position, tokenText) write(ARGV[5 + position], tokenText) end,
}

-- `gone` says that the holder has let go, and the lock is only being kept.
local lastTtl, lastStamp
local function stamp(ttl, gone)
  if gone then return recordTimes(nowMs, ttl, -1) end
  if ttl ~= lastTtl then lastTtl, lastStamp = ttl, recordTimes(nowMs, ttl, math.max(wait, told)) end
  return lastStamp
end

-- Every call makes its functions anew, which for all of them would cost more than a grant and a
-- release together. So these are made on first use.
local SeatRecords, Seats, Queues, Upkeep
local function seatRecords()
  SeatRecords = SeatRecords or seatRecordsOf(stateKey, nowMs, changed, write)
  return SeatRecords
end
local holds = holdsOf(nowMs, values, records, uncontended, write, stamp, seatRecords)
local function seats()
  Seats = Seats or seatsOf(nowMs, holds, seatRecords(), stamp)
  return Seats
end
local function queues()
  Queues = Queues or queuesOf(nowMs, sub(stateKey, 1, -6) .. 'wake:', holds, seats)
  return Queues
end
local grant, release =
  lockingOf(now, floor, failure or not voting and NOT_VOTING, uncontended, holds, tokens, seats, queues)

local reply = {
  identity or '', epoch, wait, now, voteAt > now and voteAt - now or 0,
  not voting and call('HGET', stateKey, 'cause') or '', writeError or '', 0,
}
local byte, position, first, counters = string.byte, 6 + counterCount, 3, 0
for i = 1, #letters do
  local letter = byte(letters, i)
  if letter == 103 then -- g
    reply[8 + i] = grant(first, first, counters, ARGV[position], ARGV[position + 1])
    position, first, counters = position + 2, first + 1, counters + 1
  elseif letter == 104 then -- h
    reply[8 + i] = grant(first, first, counters, ARGV[position], ARGV[position + 1], ARGV[position + 2], '-1')
    position, first, counters = position + 3, first + 1, counters + 1
  elseif letter == 114 then -- r
    reply[8 + i] = writable and release(first, first, counters, ARGV[position]) or failure
    position, first = position + 1, first + 1
  elseif letter == 111 then -- o
    local name, keys, arguments = ARGV[position]:match('^(%a+) (%d+) (%d+)$')
    keys, arguments = keys + 0, arguments + 0
    local operation = name == 'grant' and grant or name == 'release' and release
    if name == 'inspect' then
      reply[8 + i] = inspect(KEYS[first], nowMs, holds, seatRecords)
    elseif not writable then
      reply[8 + i] = failure
    else
      if not operation then
        Upkeep = Upkeep or upkeepOf(stateKey, revokedKey, nowMs, voting, floor, holds, tokens, changed, write, seats, queues)
        operation = Upkeep[name]
      end
      local ok, result = pcall(operation, first, first + keys - 1, counters,
        unpack(ARGV, position + 1, position + arguments))
      -- Servers differ in whether an error is a table or a string.
      reply[8 + i] = ok and result or { FAILED, result.err or result }
    end
    if name == 'grant' or name == 'confirm' then counters = counters + keys end
    position, first = position + 1 + arguments, first + keys
  end
end

-- If one of these fails, so does the script, and no vote above is counted.
if Queues then Queues.finish() end
if Seats then Seats.finish() end
holds.finish()
save()
if writable and byte(letters, -1) == 115 then reply[8] = sweep(stateKey, nowMs) end -- s

return reply
