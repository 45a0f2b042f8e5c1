-- Readers and permits. They put their `share`, "redlock:readers" or "redlock:permits:K", in the
-- plain key, which keeps everybody else out. Each has a `seat`, which is a reader's owner or a
-- permit's slot, with the value that an exclusive holder would have.

local Seats
local function seats()
  if Seats then return Seats end
  Seats = {}
  local SEATS, EXPIRIES = '\255seats', '\255expiries' -- seat -> value, and seats by expiry
  local pruned = {}

  local function pruneOnce(key)
    if not pruned[key] then prune(key .. EXPIRIES, key .. SEATS, 'HDEL') end
    pruned[key] = true
  end

  -- Makes the keys live as long as the longest holder, who may not be the latest.
  local function fit(key)
    local longest = call('ZRANGE', key .. EXPIRIES, '-1', '-1', 'WITHSCORES')[2]
    if longest then
      longest = digits(tonumber(longest) + 1)
      call('PEXPIREAT', key, longest)
      call('PEXPIREAT', key .. SEATS, longest)
      call('PEXPIREAT', key .. EXPIRIES, longest)
    else
      call('DEL', key, key .. SEATS)
      values[key] = false
    end
  end

  -- The value that stands where this holder would.
  function Seats.occupant(key, share, seat)
    local value = get(key)
    if value ~= share then return value end
    pruneOnce(key)
    -- Eviction can take one key of the three. A seat without an expiry would never be freed.
    return call('ZSCORE', key .. EXPIRIES, seat) and call('HGET', key .. SEATS, seat)
  end

  function Seats.free(key, share)
    local permits = tonumber(share:match('%d+$'))
    if not permits or get(key) ~= share then return permits or math.huge end
    pruneOnce(key)
    return permits - call('ZCARD', key .. EXPIRIES)
  end

  function Seats.taken(key)
    return table.concat(call('HKEYS', key .. SEATS), ' ')
  end

  -- Of one seat, or without one, of the first to expire.
  function Seats.timeLeft(key, seat)
    if seat then return call('ZSCORE', key .. EXPIRIES, seat) - nowMs end
    return call('ZRANGE', key .. EXPIRIES, '0', '0', 'WITHSCORES')[2] - nowMs
  end

  function Seats.setTimeLeft(key, seat, ttl)
    -- A server that is out of memory accepts ZADD only from a script that has already written.
    call('ZREM', key .. EXPIRIES, seat)
    call('ZADD', key .. EXPIRIES, digits(nowMs + ttl), seat)
    fit(key)
  end

  function Seats.rewrite(key, seat, value)
    call('HSET', key .. SEATS, seat, value)
  end

  function Seats.put(key, share, seat, value, ttl)
    if not get(key) then
      set(key, share, ttl)
      call('DEL', key .. SEATS, key .. EXPIRIES) -- those of another share, whose key was evicted
    end
    Seats.rewrite(key, seat, value)
    Seats.setTimeLeft(key, seat, ttl)
  end

  function Seats.drop(key, seat)
    call('ZREM', key .. EXPIRIES, seat)
    call('HDEL', key .. SEATS, seat)
    fit(key)
  end

  -- Appends each holder's value, seat and time left. It writes nothing, so a replica can answer.
  function Seats.list(key, list)
    local live = call('ZRANGEBYSCORE', key .. EXPIRIES, digits(nowMs), '+inf', 'WITHSCORES')
    for i = 1, #live, 2 do
      local size = #list
      list[size + 1] = call('HGET', key .. SEATS, live[i]) or ''
      list[size + 2], list[size + 3] = live[i], live[i + 1] - nowMs
    end
    return #live > 0
  end

  return Seats
end
