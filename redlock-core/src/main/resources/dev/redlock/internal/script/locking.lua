-- Grant, release and leave. See batch.lua for their arguments and replies.

local operations = {}

-- What stands in the way on one key ('' for the queue), the time until it expires (or -1), and
-- where only the chosen slot is the cause, all slots that are taken.
local function obstacle(key, waiter, share, seat, handOff)
  local value = get(key)
  if value and value ~= share then return sub(value, 1, 200), call('PTTL', key) end
  if value and seats().free(key, share) <= 0 then
    -- The slot's owner rather than the share, or nodes that a split vote has filled would agree.
    return seats().occupant(key, share, seat) or share, seats().timeLeft(key)
  end
  local unhindered = quiet or handOff and call('EXISTS', key .. '\255fair') == 0
  local blocked = not unhindered and queue().blocker(key, waiter, share, handOff)
  if blocked then return '', blocked end
  value = value and seats().occupant(key, share, seat)
  if value then return value, seats().timeLeft(key, seat), seats().taken(key) end
end

-- `ticket` is absent or '0' on a first attempt, and '-1' for a hand-off.
function operations.grant(first, last, counters, owner, ttl, hint, ticket, waiter, lastTicket, share, seat)
  local NOT_VOTING, GRANTED, REFUSED = -1, -3, -4
  if not voting then return NOT_VOTING end
  local handOff = ticket == '-1'
  local queued = ticket and ticket ~= '0' and not handOff
  if queued then
    -- The entry outlives a grant, which may yet be rolled back. Its client removes it.
    for k = first, last do queue().enter(KEYS[k], waiter, ticket, lastTicket) end
  end
  for k = first, last do
    if values[KEYS[k]] or not quiet then
      local holder, retry, takenSlots = obstacle(KEYS[k], waiter, share, seat, handOff)
      if holder then
        return { REFUSED, holder, retry, quiet and 0 or queue().highestTicket(first, last), takenSlots }
      end
    end
  end

  local hinted, token = tonumber(hint), floor
  -- A hint from the far future would carry tokens past any floor that a data loss can set.
  if hinted > token and hinted <= now + 1000000 then token = hinted end
  for position = counters + 1, counters + 1 + last - first do
    local above = counter(position) + 1
    if above > token then token = above end
  end
  if token >= 2 ^ 53 then error('its tokens have reached 2^53; check its clock', 0) end
  local tokenText = token == hinted and hint or string.format('%016.0f', token)
  local value = owner .. '#' .. tokenText
  for k = first, last do
    if share then seats().put(KEYS[k], share, seat, value, ttl) else set(KEYS[k], value, ttl) end
    raiseCounter(counters + 1 + k - first, token, tokenText)
  end
  return queued and { GRANTED, token, queue().highestTicket(first, last) } or token
end

-- Deleting and waking are left to the end of the batch, where a key may have been handed on.
local dropped, departures = {}, {}

-- `keep` is what remains of a "hold at least", in ms.
function operations.release(first, last, _, owner, waiter, keep, share, seat)
  local DONE, kept = 0, keep and keep ~= '0'
  for k = first, last do
    local key = KEYS[k]
    local value = share and seats().occupant(key, share, seat) or values[key]
    if owns(value, owner) then
      if kept then
        upkeep().shorten(key, seat, keep)
      elseif share then
        seats().drop(key, seat)
      else
        values[key], dropped[#dropped + 1] = false, key
      end
      if not quiet then departures[#departures + 1] = { key, waiter or '', value, kept } end
    end
  end
  return DONE
end

function operations.leave(first, last, _, waiter)
  local DONE = 0
  for k = first, quiet and 0 or last do queue().leave(KEYS[k], waiter) end
  return DONE
end
