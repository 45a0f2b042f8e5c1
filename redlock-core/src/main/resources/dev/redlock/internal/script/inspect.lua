-- Replies with the number of waiters, the share (or ''), and for each holder its value, its seat,
-- its time left, and 1 if it has gone and the lock is only being kept. It writes nothing, so a
-- replica can answer.
local function inspect(key, nowMs, holds, seatRecords)
  local waiters = 0
  for _, id in ipairs(call('ZRANGEBYSCORE', key .. '\255alive', digits(nowMs), '+inf')) do
    if sub(id, -1) ~= '+' then waiters = waiters + 1 end
  end
  local value = holds.occupant(key)
  local reply = { SEEN, waiters, shareKind(value) and value or '' }

  local function add(holder, seat, timeLeft, record)
    local size = #reply
    local gone = record and sub(record, 27) == holder and tonumber(sub(record, 14, 26)) < nowMs
    reply[size + 1], reply[size + 2] = sub(holder, 1, 200), seat
    reply[size + 3], reply[size + 4] = timeLeft, gone and 1 or 0
  end

  if shareKind(value) then
    local listed = {}
    for _, live in ipairs(seatRecords().live(key)) do
      listed[live[1]] = true
      add(sub(live[2], 27), live[1], expiryOf(live[2]) - nowMs, live[2])
    end
    -- Holders of version 0.1 have no records.
    local seats = call('ZRANGEBYSCORE', key .. '\255expiries', digits(nowMs), '+inf', 'WITHSCORES')
    for i = 1, #seats, 2 do
      if not listed[seats[i]] then
        add(call('HGET', key .. '\255seats', seats[i]) or '', seats[i], seats[i + 1] - nowMs)
      end
    end
  end
  if value and not reply[4] then
    reply[3] = ''
    add(value, '', holds.timeLeft(key), holds.records[key])
  end
  return reply
end

