-- Who holds each name. A hold stands in two places: in the plain key, which other clients see too,
-- and in a record of the state hash, which has no TTL and so outlives an eviction. A name is taken
-- while either says so.
--
-- A record is its expiry, the time until which its holder may be alive, and the plain key's value.
-- seats.lua has the same occupant, timeLeft, put and drop for readers and permits.
--
-- values, records: the batch's plain keys and their records, by key
-- uncontended:     no key of the batch is of another type
-- stamp:           makes the two times of a record
-- seatRecords:     returns the result of seat-records.lua
local function holdsOf(nowMs, values, records, uncontended, write, stamp, seatRecords)
  local dropped, droppedCount = {}, 0

  local function plain(key)
    local value = values[key]
    if value == nil and not uncontended then
      value = call('EXISTS', key) == 1 and 'a key of another type'
      values[key] = value
    end
    return value
  end

  local function occupant(key)
    local value, record = plain(key), records[key]
    if value or not record or expiryOf(record) < nowMs then return value end
    value = sub(record, 27)
    -- A share's record says only that there may be seats: version 0.1 does not delete it.
    return (not shareKind(value) or seatRecords().live(key)[1]) and value
  end

  local function timeLeft(key)
    local value, record = plain(key), records[key]
    if record and (not value or value == sub(record, 27) and not shareKind(value)) then
      return expiryOf(record) - nowMs
    end
    return call('PTTL', key)
  end

  -- `gone` says that the holder has let go, and the lock is only being kept.
  local function put(key, value, ttl, gone)
    call('SET', key, value, 'PX', ttl)
    local record = stamp(ttl, gone) .. value
    values[key], records[key] = value, record
    write('\255' .. key, record)
  end

  -- Deleting a key is left to the end of the batch, by when it may have been taken again.
  local function clear(key, withKey)
    if withKey then
      droppedCount = droppedCount + 1
      values[key], dropped[droppedCount] = false, key
    end
    if records[key] then
      records[key] = false
      write('\255' .. key, false)
    end
  end

  -- Returns the owner's value if it stood here.
  local function drop(key, owner)
    local value = values[key]
    if owns(value, owner) then
      clear(key, true)
      return value
    end
    value = records[key] and sub(records[key], 27)
    if owns(value, owner) then
      clear(key, false)
      return value
    end
  end

  local function finish()
    local size = 0
    for i = 1, droppedCount do
      if not values[dropped[i]] then
        size = size + 1
        dropped[size] = dropped[i]
      end
    end
    if size > 0 then call('DEL', unpack(dropped, 1, size)) end
  end

  return {
    plain = plain, occupant = occupant, timeLeft = timeLeft, put = put, drop = drop, clear = clear,
    finish = finish, records = records,
  }
end

