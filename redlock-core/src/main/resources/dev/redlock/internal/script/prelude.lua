-- The files of this folder are joined into one script, behind a line that defines the reply codes
-- (see ReplyCode.java). This file has the few names that all of them may use. Each other file
-- defines one function, whose parameters are all its inputs, and batch.lua calls them.
--
-- There is no "#!lua" line: with one, a server that is out of memory would refuse releases too.
-- Helper keys and records hold the byte 255, which UTF-8 never has, so no name collides with them.

local call, sub, format, tonumber, unpack = redis.call, string.sub, string.format, tonumber, unpack
local KEYS = KEYS

-- Lua's own conversion to text keeps only 14 digits.
local function digits(number)
  return format('%.0f', number)
end

-- A holder's value is its owner, '#' and its 16-digit token.
local function owns(value, owner)
  return value and sub(value, 1, -18) == owner
end

-- Every record in the state hash starts with its expiry, in 13 digits of milliseconds.
local function expiryOf(record)
  return tonumber(sub(record, 1, 13))
end

-- Readers and permits put their "share" in the plain key, in place of a holder's value.
local function shareKind(value)
  return value == 'redlock:readers' and 'r' or value and value:find('^redlock:permits:%d+$') and 'p'
end

-- Removes the expired members of a sorted set, and with `command` from its twin. Returns them.
local function prune(nowMs, expiries, twin, command)
  local expired = call('ZRANGEBYSCORE', expiries, '-inf', '(' .. digits(nowMs))
  for _, member in ipairs(expired) do
    call('ZREM', expiries, member)
    call(command, twin, member)
  end
  return expired
end

