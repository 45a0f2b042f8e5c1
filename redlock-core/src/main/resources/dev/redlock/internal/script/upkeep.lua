-- The operations other than grant and release. See batch.lua for their arguments and replies.

local Upkeep
local function upkeep()
  if Upkeep then return Upkeep end
  Upkeep = {}
  local DONE, NOT_VOTING, REVOKED, REFUSED, SEEN = 0, -1, -2, -4, -5
  local TOMBSTONES = sub(KEYS[1], 1, -6) .. 'revoked'
  local anyRevoked

  local function occupant(key, share, seat)
    if share then return seats().occupant(key, share, seat) end
    return get(key)
  end

  local function timeLeft(key, seat)
    return seat and seats().timeLeft(key, seat) or call('PTTL', key)
  end

  local function setTimeLeft(key, seat, ttl)
    if seat then seats().setTimeLeft(key, seat, ttl) else call('PEXPIRE', key, ttl) end
  end

  function Upkeep.shorten(key, seat, ttl)
    if timeLeft(key, seat) > tonumber(ttl) then setTimeLeft(key, seat, ttl) end
  end

  function Upkeep.confirm(first, last, counters, owner, tokenText, share, seat)
    if not voting then return NOT_VOTING end
    local token, value = tonumber(tokenText), owner .. '#' .. tokenText
    if token < floor then return { REFUSED } end
    for k = first, last do
      if not owns(occupant(KEYS[k], share, seat), owner) then return { REFUSED } end
    end
    for k = first, last do
      local key, position = KEYS[k], counters + 1 + k - first
      if share then
        seats().rewrite(key, seat, value)
      else
        call('SET', key, value, 'KEEPTTL')
        values[key] = value
      end
      if counter(position) < token then raiseCounter(position, token, tokenText) end
    end
    return DONE
  end

  -- Extends this owner's keys, or re-creates them where nobody else stands, whatever the queue says.
  function Upkeep.renew(first, last, _, owner, ttl, tokenText, share, seat)
    if anyRevoked == nil then anyRevoked = call('EXISTS', TOMBSTONES) == 1 end
    if anyRevoked and call('ZSCORE', TOMBSTONES, owner) then return REVOKED end
    if not voting then return NOT_VOTING end
    for k = first, last do
      local value = occupant(KEYS[k], share, seat)
      if value and not owns(value, owner) then return { REFUSED } end
    end
    for k = first, last do
      local key = KEYS[k]
      if occupant(key, share, seat) then
        if timeLeft(key, seat) < tonumber(ttl) then setTimeLeft(key, seat, ttl) end
      elseif share then
        seats().put(key, share, seat, owner .. '#' .. tokenText, ttl)
      else
        set(key, owner .. '#' .. tokenText, ttl)
      end
    end
    return DONE
  end

  -- The key stays, as its holder may still be valid. The tombstone is written even where the key is
  -- missing, or a renewal would re-create it.
  function Upkeep.revoke(first, _, _, owner, ttl, share, seat)
    call('ZREMRANGEBYSCORE', TOMBSTONES, '-inf', '(' .. digits(nowMs))
    call('ZADD', TOMBSTONES, digits(nowMs + ttl), owner)
    if call('PTTL', TOMBSTONES) < tonumber(ttl) then call('PEXPIRE', TOMBSTONES, ttl) end
    anyRevoked = true
    if not owns(occupant(KEYS[first], share, seat), owner) then return -7 end
    Upkeep.shorten(KEYS[first], seat, ttl)
    return DONE
  end

  -- Replies with the number of waiters, the share (or ''), and each holder's value, seat and time left.
  function Upkeep.inspect(first)
    local key, waiters = KEYS[first], 0
    for _, id in ipairs(call('ZRANGEBYSCORE', key .. '\255alive', digits(nowMs), '+inf')) do
      if sub(id, -1) ~= '+' then waiters = waiters + 1 end
    end
    local value = get(key)
    local reply = { SEEN, waiters, value or '' }
    if not value or seats().list(key, reply) then return reply end
    return { SEEN, waiters, '', sub(value, 1, 200), '', call('PTTL', key) }
  end

  return Upkeep
end
