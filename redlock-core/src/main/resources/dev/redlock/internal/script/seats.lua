-- Readers and permits. They put their `share`, "redlock:readers" or "redlock:permits:K", in the
-- plain key, which keeps everybody else out. Each has a `seat`, which is a reader's owner or a
-- permit's slot, with the value that an exclusive holder would have.
--
-- Two helper keys list the seats. If one of the three keys is missing, it is rebuilt from the
-- records first, so losing a key never frees a seat.
local function seatsOf(nowMs, holds, seatRecords, stamp)
  local Seats = {}
  local SEATS, EXPIRIES = '\255seats', '\255expiries' -- seat -> value, and seats by expiry
  local counts, touched, touchedShares = {}, {}, {}

  local function touch(key, share)
    if touchedShares[key] == nil then touched[#touched + 1] = key end
    touchedShares[key] = share
  end

  -- How many seats are taken. Call it only for a name that has this share.
  local function count(key, share)
    if counts[key] then return counts[key] end
    if call('EXISTS', key .. SEATS, key .. EXPIRIES) < 2 then
      call('DEL', key .. SEATS, key .. EXPIRIES)
      for _, live in ipairs(seatRecords.live(key)) do
        call('HSET', key .. SEATS, live[1], sub(live[2], 27))
        call('ZADD', key .. EXPIRIES, sub(live[2], 1, 13), live[1])
        touch(key, share)
      end
    end
    if not holds.plain(key) then
      holds.put(key, share, digits(holds.timeLeft(key) + 1))
      touch(key, share)
    end
    for _, seat in ipairs(prune(nowMs, key .. EXPIRIES, key .. SEATS, 'HDEL')) do
      seatRecords.remove(key, seat)
    end
    counts[key] = call('ZCARD', key .. EXPIRIES)
    return counts[key]
  end

  -- The value that stands where this holder would.
  function Seats.occupant(key, share, seat)
    local value = holds.occupant(key)
    if value ~= share then return value end
    return count(key, share) > 0 and call('HGET', key .. SEATS, seat)
  end

  -- Of one seat, or without one, of the first to expire.
  function Seats.timeLeft(key, seat)
    if seat then return call('ZSCORE', key .. EXPIRIES, seat) - nowMs end
    return call('ZRANGE', key .. EXPIRIES, '0', '0', 'WITHSCORES')[2] - nowMs
  end

  function Seats.put(key, value, ttl, gone, share, seat)
    if not holds.occupant(key) then
      holds.put(key, share, ttl)
      call('DEL', key .. SEATS, key .. EXPIRIES) -- Those of an earlier share, whose key was evicted.
      counts[key] = 0
    end
    local times = stamp(ttl, gone)
    counts[key] = count(key, share) + call('ZADD', key .. EXPIRIES, sub(times, 1, 13), seat)
    call('HSET', key .. SEATS, seat, value)
    seatRecords.put(key, seat, times .. value)
    touch(key, share)
  end

  function Seats.drop(key, owner, share, seat)
    local value = holds.occupant(key) == share and Seats.occupant(key, share, seat)
    seatRecords.remove(key, seat, owner)
    if not owns(value, owner) then return nil end
    call('HDEL', key .. SEATS, seat)
    counts[key] = counts[key] - call('ZREM', key .. EXPIRIES, seat)
    if counts[key] == 0 then holds.clear(key, true) end
    touch(key, counts[key] > 0 and share)
    return value
  end

  function Seats.free(key, share)
    local permits = tonumber(share:match('%d+$'))
    if not permits or holds.occupant(key) ~= share then return permits or math.huge end
    return permits - count(key, share)
  end

  -- The nearest free slots after `slot`. It looks no further than it must, so the cost does not
  -- grow with the size of a semaphore that has room.
  function Seats.freeSlotsAfter(key, share, slot)
    local STEP, permits, free = 32, tonumber(share:match('%d+$')), {}
    for from = 1, permits - 1, STEP do
      local slots = {}
      for i = from, math.min(from + STEP, permits) - 1 do
        slots[#slots + 1] = digits((slot + i) % permits)
      end
      for i, value in ipairs(call('HMGET', key .. SEATS, unpack(slots))) do
        if not value then free[#free + 1] = tonumber(slots[i]) end
      end
      if free[1] then break end
    end
    return free
  end

  -- Makes the keys live as long as the longest holder, who may not be the latest.
  function Seats.finish()
    for _, key in ipairs(touched) do
      local share = touchedShares[key]
      local longest = share and call('ZRANGE', key .. EXPIRIES, '-1', '-1', 'WITHSCORES')[2]
      if longest then
        local ttl = digits(tonumber(longest) + 1 - nowMs)
        holds.put(key, share, ttl)
        call('PEXPIRE', key .. SEATS, ttl)
        call('PEXPIRE', key .. EXPIRIES, ttl)
      end
    end
  end

  return Seats
end

