-- Reads the call, and with four commands all that most batches need to know.
--
-- KEYS: the state hash; the set of revoked owners; the lock keys of every operation, in order; as
--       many queue keys; then the other helper keys, which are only declared here.
-- ARGV: the client's restart wait (ms); an identity to adopt (see state.lua); the count of lock
--       keys; a letter for each operation; a count; that many counter names (one for each key of a
--       grant or confirm); then the operations' arguments.
--
-- The letters g and r stand for the grant and release of one uncontended mutex, with two arguments
-- and one, and h for its hand-off, with three. With the letter o, a header, "name keys arguments",
-- comes before the arguments. A final s asks for a sweep.
--
-- The script's reply is the stored identity and epoch, the restart wait (ms), the node's time (us),
-- the time until it votes (us), why it waits, why it refuses writes, how many records it swept, and
-- the operations' replies.

local stateKey, told, keyCount, letters = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[3]), ARGV[4]
local counterCount = tonumber(ARGV[5])
local time = call('TIME')
local now = time[1] * 1000000 + time[2]
local nowMs = (now - now % 1000) / 1000

-- The short releases at the start of the batch mostly need no more than their keys' values.
local releases = #letters:match('^r*')

-- `stored` has the value of each of these `fields`: the node's state, the counters, and the records
-- of the keys behind those releases.
local fields = { 'format', 'identity', 'wait', 'voteAt', 'floor', 'epoch', 'settledAt', unpack(ARGV, 6, 5 + counterCount) }
local beforeCounters, beforeRecords = 7, 7 + counterCount - releases
for i = releases + 1, keyCount do fields[beforeRecords + i] = '\255' .. KEYS[2 + i] end
local stored = call('HMGET', stateKey, unpack(fields))
if stored[1] and stored[1] ~= FORMAT then
  return redis.error_reply('FORMAT holds lock data of format ' .. stored[1])
end

-- How many of the queues and of the lock keys behind those releases exist, and the value of each
-- lock key that is a string.
local existing = keyCount > 0 and call('EXISTS', unpack(KEYS, 3 + releases, 2 + 2 * keyCount)) or 0
local toRead = existing > 0 and keyCount or releases
local found = toRead > 0 and call('MGET', unpack(KEYS, 3, 2 + toRead)) or {}

