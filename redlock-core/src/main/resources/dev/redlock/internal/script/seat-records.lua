-- The records of readers and permits in the state hash, from which evicted keys are rebuilt.
--
-- A name's seats are spread over 256 fields, so that all can be found without a scan and each field
-- stays short. A field is its latest expiry, and then for each seat: the byte 255, the seat, the
-- byte 254, and a record like those of holds.lua.
local function seatRecordsOf(stateKey, nowMs, changed, write)
  local SeatRecords, liveByKey = {}, {}

  -- Returns the seat's field, that field's text without the seat, and the seat's record.
  local function without(key, seat)
    local field = '\255' .. key .. '\255' .. sub(redis.sha1hex(seat), 1, 2)
    local text = changed[field]
    if text == nil then text = call('HGET', stateKey, field) end
    if not text then return field, '0000000000000' end
    local from, to = text:find('\255' .. seat .. '\254', 14, true)
    if not from then return field, text end
    local following = text:find('\255', to, true) or #text + 1
    return field, sub(text, 1, from - 1) .. sub(text, following), sub(text, to + 1, following - 1)
  end

  function SeatRecords.put(key, seat, record)
    local field, text = without(key, seat)
    local latest = expiryOf(record) > expiryOf(text) and record or text
    write(field, sub(latest, 1, 13) .. sub(text, 14) .. '\255' .. seat .. '\254' .. record)
    liveByKey[key] = nil
  end

  -- With an owner, only if the seat is that owner's.
  function SeatRecords.remove(key, seat, owner)
    local field, text, record = without(key, seat)
    if record and (not owner or owns(sub(record, 27), owner)) then
      write(field, #text > 13 and text)
      liveByKey[key] = nil
    end
  end

  -- A name's unexpired seats, each as { seat, record }.
  function SeatRecords.live(key)
    if liveByKey[key] then return liveByKey[key] end
    local HEX, fields, live = '0123456789abcdef', {}, {}
    for high = 1, 16 do
      local start = '\255' .. key .. '\255' .. sub(HEX, high, high)
      for low = 1, 16 do fields[#fields + 1] = start .. sub(HEX, low, low) end
    end
    for i, text in ipairs(call('HMGET', stateKey, unpack(fields))) do
      if changed[fields[i]] ~= nil then text = changed[fields[i]] end
      for seat, record in (text or ''):gmatch('\255([^\254]*)\254([^\255]*)') do
        if expiryOf(record) >= nowMs then live[#live + 1] = { seat, record } end
      end
    end
    liveByKey[key] = live
    return live
  end

  return SeatRecords
end

