-- Grant and release. See batch.lua for how operations are called.
--
-- refusal:     the reply to every grant, if this node must not grant now
-- uncontended: no key of the batch had a queue at its start
-- tokens:      see batch.lua
-- seats, queues: return the results of seats.lua and queue.lua
local function lockingOf(now, floor, refusal, uncontended, holds, tokens, seats, queues)
  local occupant, put, drop, counter, raise = holds.occupant, holds.put, holds.drop, tokens.counter, tokens.raise

  -- Who stands in the way on one key, the time until that ends (or -1), and, if only the chosen
  -- slot is the cause, some slots that are free.
  local function holderOf(key, share, seat)
    local value = occupant(key)
    if value and value ~= share then return sub(value, 1, 200), holds.timeLeft(key) end
    if not value then return nil end
    value = seats().occupant(key, share, seat)
    -- Only a reader's own renewal can have its seat. That came first, and may last longer.
    if share == 'redlock:readers' then return value, value and seats().timeLeft(key, seat) end
    if seats().free(key, share) <= 0 then
      -- The slot's owner rather than the share, or nodes that a split vote has filled would agree.
      return value or share, seats().timeLeft(key)
    end
    if value then return value, seats().timeLeft(key, seat), seats().freeSlotsAfter(key, share, seat) end
  end

  -- The refusal, if anything stands in the way. Its holder is '' if that is the queue.
  local function obstacle(first, last, waiter, handOff, highestTicket, share, seat)
    local holder, retry, freeSlots, at
    for k = first, last do
      at, holder, retry, freeSlots = k, holderOf(KEYS[k], share, seat)
      if holder then break end
    end
    -- Another slot is no use to a caller whom the queue keeps out.
    if (freeSlots or not holder) and not uncontended
        and (not handOff or queues().mayHaveFairWaiter(first, last)) then
      for k = first, last do
        local blocked = queues().blocker(KEYS[k], waiter, share, handOff)
        if blocked then
          at, holder, retry, freeSlots = k, '', blocked, nil
          break
        end
      end
    end
    if not holder then return nil end
    highestTicket = highestTicket or uncontended and 0 or queues().highestTicket(first, last)
    return { REFUSED, holder, retry, highestTicket, at - first, unpack(freeSlots or {}) }
  end

  -- value:   the owner, '#' and the token that the client hints at
  -- spare:   how many further tokens to reserve, for hand-offs inside the client
  -- ticket:  absent or '0' on a first attempt, and '-1' for a hand-off
  -- onlyAt:  '-1', or the one name of a multi-lock in whose queue the waiter stays
  local function grant(first, last, counters, value, ttl, spare, ticket, waiter, lastTicket, onlyAt, share, seat)
    if refusal then return refusal end
    local queued = ticket and ticket ~= '0' and ticket ~= '-1'
    -- Read before the entry is made, so that a guess at `lastTicket` hides nobody else's ticket.
    local highestTicket = queued and queues().highestTicket(first, last)
    if queued then
      -- The entry outlives a grant, which may yet be rolled back. Its client removes it.
      uncontended, onlyAt = false, tonumber(onlyAt)
      for k = first, last do
        if onlyAt < 0 or k == first + onlyAt then
          queues().enter(KEYS[k], waiter, ticket, lastTicket)
        else
          queues().leave(KEYS[k], waiter)
        end
      end
    end
    if first < last or not uncontended or occupant(KEYS[first]) then
      local refused = obstacle(first, last, waiter, ticket == '-1', highestTicket, share, seat)
      if refused then return refused end
    end

    local tokenText = sub(value, -16)
    local hinted, highest = tonumber(tokenText), 0
    for position = counters + 1, counters + 1 + last - first do
      highest = math.max(highest, counter(position))
    end
    spare = tonumber(spare) or 0
    local token = nextToken(highest, hinted, spare, floor, now)
    if not token then return { FAILED, 'its tokens have reached 2^53; check its clock' } end
    highest = token + spare
    if token ~= hinted then
      tokenText = format('%016.0f', token)
      value = sub(value, 1, -17) .. tokenText
    end
    if highest > token then tokenText = format('%016.0f', highest) end
    for k = first, last do
      (share and seats().put or put)(KEYS[k], value, ttl, false, share, seat)
      raise(counters + 1 + k - first, tokenText)
    end
    if uncontended or not (queued or highest > token) then return token end
    local fair = highest > token and queues().mayHaveFairWaiter(first, last)
    return { GRANTED, token, highestTicket or 0, fair and 1 or 0 }
  end

  -- `keep` is what remains of a "hold at least", in ms. `waiter` needs no wake-up.
  local function release(first, last, _, owner, waiter, keep, share, seat)
    local kept = keep and keep ~= '0'
    for k = first, last do
      local key, value = KEYS[k], nil
      if kept then
        local kind = share and seats() or holds
        value = kind.occupant(key, share, seat)
        value = owns(value, owner) and value
        if value then
          local ttl = math.max(1, math.min(kind.timeLeft(key, seat), tonumber(keep)))
          kind.put(key, value, digits(ttl), true, share, seat)
        end
      else
        value = (share and seats().drop or drop)(key, owner, share, seat)
      end
      if value and not uncontended then queues().markForWakeUp(key, waiter or '', value, kept) end
    end
    return DONE
  end

  return grant, release
end

