-- Runs the batch. The script ends here.
--
-- An operation in ARGV is a header, "name keys arguments", and then its arguments. Its function
-- takes its first and last index in KEYS, the position before its first counter name, and those
-- arguments. It replies with a token, a code, or a list that starts with a code: 0 done, -1 not
-- voting, -2 revoked, -3 granted, -4 refused, -5 seen, -6 failed.
--
-- The script's reply is the stored identity, the restart wait (ms), the node's time (us), the time
-- until it votes (us), why it waits, why a write of its own failed, and the operations'.

local reply = {
  identity or '', wait, now, voteAt > now and voteAt - now or 0,
  not voting and call('HGET', KEYS[1], 'cause') or '',
  updated and '' or stateFailure.err or stateFailure,
}

local shapes, size = {}, #reply
local position, lastPosition, first, counters = 4 + counterCount, #ARGV, 2, 0
local pcall, unpack = pcall, unpack
while position <= lastPosition do
  local header = ARGV[position]
  local shape = shapes[header]
  if not shape then
    local name, keys, arguments = header:match('^(%a+) (%d+) (%d+)$')
    keys = tonumber(keys)
    local counted = (name == 'grant' or name == 'confirm') and keys or 0
    shape = { operations[name] or upkeep()[name], keys, tonumber(arguments), counted }
    shapes[header] = shape
  end
  local ok, result = pcall(shape[1], first, first + shape[2] - 1, counters,
    unpack(ARGV, position + 1, position + shape[3]))
  size = size + 1
  -- Servers differ in whether an error is a table or a string.
  reply[size] = ok and result or { -6, result.err or result }
  position, first, counters = position + 1 + shape[3], first + shape[2], counters + shape[4]
end

-- If this fails, so does the script, and no grant above is counted.
if counterWrites[1] then call('HSET', KEYS[1], unpack(counterWrites)) end

size = 0
for i = 1, #dropped do
  if not values[dropped[i]] then
    size = size + 1
    dropped[size] = dropped[i]
  end
end
if size > 0 then
  -- A replica refuses this, and must still be able to show that it is one.
  local deleted = redis.pcall('DEL', unpack(dropped, 1, size))
  if type(deleted) == 'table' then reply[6] = deleted.err end
end

for i = 1, #departures do
  local key, waiter, value, kept = unpack(departures[i], 1, 4)
  -- A key that is taken again can have room only if it is shared, which needs Seats.
  if kept or Seats or not values[key] then queue().stir(key, waiter, value, kept) end
end
if Queue then Queue.wakeStirred() end

return reply
