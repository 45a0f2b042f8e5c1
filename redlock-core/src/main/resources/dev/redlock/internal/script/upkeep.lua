-- The operations other than grant and release. See batch.lua for how they are called.
--
-- revokedKey: the sorted set of revoked owners, which version 0.1 reads and writes
-- tokens:     see batch.lua
-- seats, queues: return the results of seats.lua and queue.lua
local function upkeepOf(stateKey, revokedKey, nowMs, voting, floor, holds, tokens, changed, write, seats, queues)
  local Upkeep = {}
  local anyInSet

  local function isRevoked(owner)
    local record = changed['\255\255' .. owner] or call('HGET', stateKey, '\255\255' .. owner)
    if record and expiryOf(record) >= nowMs then return true end
    if anyInSet == nil then anyInSet = call('EXISTS', revokedKey) == 1 end
    return anyInSet and call('ZSCORE', revokedKey, owner)
  end

  function Upkeep.confirm(first, last, counters, value, spare, share, seat)
    if not voting then return NOT_VOTING end
    local kind, owner, token = share and seats() or holds, sub(value, 1, -18), tonumber(sub(value, -16))
    if token < floor then return REFUSED end
    for k = first, last do
      if not owns(kind.occupant(KEYS[k], share, seat), owner) then return REFUSED end
    end
    for k = first, last do
      local key, position, highest = KEYS[k], counters + 1 + k - first, token + spare
      kind.put(key, value, digits(math.max(1, kind.timeLeft(key, seat))), false, share, seat)
      if tokens.counter(position) < highest then tokens.raise(position, format('%016.0f', highest)) end
    end
    return DONE
  end

  -- Extends this owner's hold, or re-creates it if nobody else stands there, whatever the queue says.
  -- A node in its restart wait does that too. The client decides whether that counts.
  function Upkeep.renew(first, last, _, value, ttl, share, seat)
    local kind, owner = share and seats() or holds, sub(value, 1, -18)
    if isRevoked(owner) then return REVOKED end
    local standing = {}
    for k = first, last do
      standing[k] = kind.occupant(KEYS[k], share, seat)
      if standing[k] and not owns(standing[k], owner) then return REFUSED end
    end
    for k = first, last do
      local left = standing[k] and kind.timeLeft(KEYS[k], seat) or 0
      kind.put(KEYS[k], value, left > tonumber(ttl) and digits(left) or ttl, false, share, seat)
    end
    return DONE
  end

  -- The hold stays, as its holder may still be valid. The revocation is recorded even if the hold is
  -- missing, or a renewal would re-create it.
  function Upkeep.revoke(first, _, _, owner, ttl, share, seat)
    write('\255\255' .. owner, format('%013.0f', nowMs + ttl))
    call('ZREMRANGEBYSCORE', revokedKey, '-inf', '(' .. digits(nowMs))
    call('ZADD', revokedKey, digits(nowMs + ttl), owner)
    if call('PTTL', revokedKey) < tonumber(ttl) then call('PEXPIRE', revokedKey, ttl) end
    local kind, key = share and seats() or holds, KEYS[first]
    local value = kind.occupant(key, share, seat)
    if not owns(value, owner) then return ABSENT end
    if kind.timeLeft(key, seat) > tonumber(ttl) then kind.put(key, value, ttl, false, share, seat) end
    return DONE
  end

  function Upkeep.leave(first, last, _, waiter)
    for k = first, last do queues().leave(KEYS[k], waiter) end
    return DONE
  end

  return Upkeep
end

