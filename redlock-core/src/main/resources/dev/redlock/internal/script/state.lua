-- Whether this node may vote, and its token counters. The script starts here.
--
-- KEYS: the state hash, then the lock keys of every operation, in order.
-- ARGV: the client's restart wait (ms), an identity to adopt and the cause (or ''), a count, that
--       many counter names (one for each key of a grant or confirm), then the operations.
--
-- There is no "#!lua" line: with one, a server that is out of memory would refuse releases too.
-- Helper keys hold the byte 255, which UTF-8 never has, so no lock name collides with them.
--
-- Every call makes its functions anew, which for all of them would cost more than a grant and a
-- release together. So seats(), queue() and upkeep() make theirs on first use.

local call, sub, tonumber, KEYS, ARGV = redis.call, string.sub, tonumber, KEYS, ARGV

-- Lua's own conversion to text keeps only 14 digits.
local function digits(number)
  return string.format('%.0f', number)
end

local time = call('TIME')
local now = time[1] * 1000000 + time[2]
local nowMs = (now - now % 1000) / 1000

local FORMAT = '1'
local counterCount = tonumber(ARGV[3])
local stored = call('HMGET', KEYS[1], 'format', 'identity', 'wait', 'voteAt', 'floor',
  unpack(ARGV, 4, 3 + counterCount))
if stored[1] and stored[1] ~= FORMAT then
  return redis.error_reply('FORMAT holds lock data of format ' .. stored[1])
end
local identity = stored[2]
local wait = tonumber(stored[3]) or 0
local voteAt = tonumber(stored[4]) or 0
local floor = tonumber(stored[5]) or 0

-- Starts, lengthens or clamps the restart wait. A client that only looks on tells a wait of 0.
local told, updated, stateFailure = tonumber(ARGV[1]), true, ''
if told > 0 and (ARGV[2] ~= '' or told > wait or voteAt > now + wait * 2000) then
  updated, stateFailure = pcall(function()
    local longer, adopted, cause = math.max(told - wait, 0), ARGV[2]:match('^(%S+) (%S+)$')
    if adopted == identity then cause = nil end
    if cause then
      identity, voteAt = adopted, now + (wait + longer) * 1000
    elseif not identity then
      return ''
    elseif voteAt > now then
      -- Without the clamp, a clock that was set back would keep the node out for as long. A step of
      -- less than one wait is sat out, or tokens would lead the clock by more than a floor allows for.
      if voteAt > now + wait * 2000 then voteAt = now + wait * 1000 end
      voteAt = voteAt + longer * 1000
    end
    wait = wait + longer
    -- No token that this node forgot is above the floor, as hints lead its clock by 1 s at most.
    floor = math.max(floor, voteAt + 1000000)
    -- A value of over 64 bytes keeps the server from packing the hash into a list, which it would
    -- search from the start for every counter.
    call('HSET', KEYS[1], 'format', FORMAT, 'identity', identity, 'wait', digits(wait),
      'voteAt', digits(voteAt), 'floor', digits(floor),
      'about', 'Redlock for Java keeps its fencing tokens here. Deleting this costs a restart wait.')
    if cause then call('HSET', KEYS[1], 'cause', cause) end
    return ''
  end)
end
local voting = updated and identity and now >= voteAt

-- Counters are read above and written once, after the last operation.
local raised, counterWrites = {}, {}

-- `position` counts in the list of counter names.
local function counter(position)
  return raised[ARGV[3 + position]] or tonumber(stored[5 + position]) or 0
end

local function raiseCounter(position, token, tokenText)
  local name, size = ARGV[3 + position], #counterWrites
  raised[name], counterWrites[size + 1], counterWrites[size + 2] = token, name, tokenText
end
