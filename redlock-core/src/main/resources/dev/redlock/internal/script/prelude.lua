-- The files of this folder are joined into one script, behind a line that defines the reply codes
-- (see ReplyCode.java). All of them may use the names of this file and of shared.lua. request.lua
-- reads what the batch needs, and uncontended.lua or batch.lua runs it. Each other file defines one
-- function, whose parameters are all its inputs.
--
-- There is no "#!lua" line: with one, a server that is out of memory would refuse releases too.
-- Helper keys and records hold the byte 255, which UTF-8 never has, so no name collides with them.

local call, sub, find, format = redis.call, string.sub, string.find, string.format
local KEYS, ARGV, tonumber, unpack = KEYS, ARGV, tonumber, unpack

-- How far a token may lead the node's clock, in microseconds.
local LEAD = 1000000

-- A holder's value is its owner, '#' and its 16-digit token. This makes no new string.
local function owns(value, owner)
  return value and #value == #owner + 17 and find(value, owner, 1, true) == 1
end

-- The stored floor, raised past the longer wait after a failover.
local function floorOf(stored, settledAt)
  return settledAt + LEAD > stored and settledAt + LEAD or stored
end

-- The token of a grant, or nil if it and the spare ones would reach 2^53, where numbers are inexact.
local function nextToken(counter, hint, spare, floor, now)
  local token = counter < floor and floor or counter + 1
  -- A hint from the far future would carry tokens past any floor that a data loss can set.
  if hint > token and hint <= now + LEAD then token = hint end
  return token + spare < 2 ^ 53 and token or nil
end

-- What a record starts with: its expiry, and the time until which its holder may be alive without
-- being heard again.
local function recordTimes(nowMs, ttl, longestLease)
  ttl = tonumber(ttl)
  return format('%013.0f%013.0f', nowMs + ttl, nowMs + (ttl < longestLease and ttl or longestLease))
end

