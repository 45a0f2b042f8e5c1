-- The queue of a key. Losing one of its helper keys costs only order and time.
--
-- A waiter's id is its kind (x exclusive, f fair, r reader, p permit), its client's 16 characters
-- and a number. One waiter stands for all of a client's threads that want the same thing. If those
-- hold several tickets, a second entry, the id and '+', shows the highest.
--
-- channel: what each client's channel starts with
-- seats:   returns the result of seats.lua
local function queuesOf(nowMs, channel, holds, seats)
  local Queue = {}
  local QUEUE, ALIVE = '\255queue', '\255alive' -- waiters by ticket, and by expiry
  local FAIR = '\255fair' -- Outlives every fair waiter, so that without it a hand-off need not look.
  local ENTRY_LIFETIME = '3000'
  local STILL_FRESH = 2900 -- An entry with more time left than this needs no refresh.
  local FRONT, LAST_IN_FRONT = 64, '63' -- No decision looks deeper, so a long queue costs no more than a short one.

  -- Keys whose waiters may have become admissible, each with the waiter that caused it.
  local marked, markedBy, freed, shortened = {}, {}, {}, {}
  local fronts, pruned = {}, {}

  -- `value` is that of a holder who has let go, and `kept` says that its key stays for a while.
  function Queue.markForWakeUp(key, waiter, value, kept)
    freed[key], shortened[key] = value or freed[key], kept or shortened[key]
    local earlier = markedBy[key]
    if not earlier then marked[#marked + 1] = key end
    markedBy[key] = (not earlier or earlier == waiter) and waiter or ''
  end

  -- The first entries. Those behind `waiter` may have expired, if it is the very first.
  local function front(key, waiter)
    local entries = fronts[key] or call('ZRANGE', key .. QUEUE, '0', LAST_IN_FRONT)
    if entries[1] and entries[1] ~= waiter and not pruned[key] then
      pruned[key] = true
      if prune(nowMs, key .. ALIVE, key .. QUEUE, 'ZREM')[1] then
        Queue.markForWakeUp(key, '')
        entries = call('ZRANGE', key .. QUEUE, '0', LAST_IN_FRONT)
      end
    end
    fronts[key] = entries
    return entries
  end

  function Queue.highestTicket(first, last)
    local highest = 0
    for k = first, last do
      local ticket = call('ZRANGE', KEYS[k] .. QUEUE, '-1', '-1', 'WITHSCORES')[2]
      highest = math.max(highest, tonumber(ticket) or 0)
    end
    return highest
  end

  function Queue.mayHaveFairWaiter(first, last)
    for k = first, last do
      if call('EXISTS', KEYS[k] .. FAIR) == 1 then return true end
    end
    return false
  end

  -- Adds, moves or refreshes a waiter's entries.
  function Queue.enter(key, waiter, ticket, lastTicket)
    local byTicket, alive, last = key .. QUEUE, key .. ALIVE, lastTicket ~= '0' and waiter .. '+'
    fronts[key] = nil
    if call('ZADD', byTicket, 'CH', ticket, waiter) > 0 then Queue.markForWakeUp(key, waiter) end
    if last and call('ZADD', byTicket, lastTicket, last) == 0
        and (call('ZSCORE', alive, last) or 0) - nowMs > STILL_FRESH then
      return
    end
    local expiry = digits(nowMs + ENTRY_LIFETIME)
    if last then
      call('ZADD', alive, expiry, waiter, expiry, last)
    else
      call('ZADD', alive, expiry, waiter)
    end
    if sub(waiter, 1, 1) == 'f' then call('SET', key .. FAIR, '', 'PX', ENTRY_LIFETIME) end
    call('PEXPIRE', byTicket, ENTRY_LIFETIME)
    call('PEXPIRE', alive, ENTRY_LIFETIME)
  end

  function Queue.leave(key, waiter)
    if call('ZREM', key .. QUEUE, waiter, waiter .. '+') > 0 then
      if call('EXISTS', key .. QUEUE) == 0 then call('DEL', key .. FAIR) end
      Queue.markForWakeUp(key, '')
      fronts[key] = nil
    end
    call('ZREM', key .. ALIVE, waiter, waiter .. '+')
  end

  -- The time left of the entry that keeps this caller out, if any. Sharers may pass their own kind
  -- while there is room for them all. A hand-off may pass anybody but a fair waiter.
  function Queue.blocker(key, waiter, share, handOff)
    local entries = front(key, waiter)
    local room, kind = share and entries[1] and seats().free(key, share) or 1, shareKind(share)
    local blocker = entries[FRONT]
    for ahead, id in ipairs(entries) do
      if id == waiter then return nil end
      local itsKind = sub(id, 1, 1)
      if itsKind == 'f' or not handOff and (ahead >= room or itsKind ~= kind) then
        blocker = id
        break
      end
    end
    if not blocker then return nil end
    local expiry = call('ZSCORE', key .. ALIVE, blocker)
    if expiry then return expiry - nowMs end
    -- Eviction took its expiry, so it would stand for as long as anybody waits behind it.
    call('ZREM', key .. QUEUE, blocker)
    Queue.markForWakeUp(key, '')
    fronts[key] = nil
    return Queue.blocker(key, waiter, share, handOff)
  end

  -- Tells the waiters that would now be admitted. It stops at the one that caused the change, so
  -- that waiters who roll back partial grants cannot wake each other for ever.
  local function wake(key)
    -- Behind a key that was shortened, waiters must learn when it expires now.
    local value = not shortened[key] and holds.occupant(key)
    if value and not shareKind(value) then return end
    local entries = front(key)
    if #entries == 0 then return end
    local kind = shareKind(value) or sub(entries[1], 1, 1)
    local room = value and seats().free(key, value) or (kind == 'r' or kind == 'p') and FRONT or 1
    -- With the last token, a waiter whose clock is behind still gives a hint that all nodes take.
    local token = freed[key] and sub(freed[key], -17) or ''
    for position, id in ipairs(entries) do
      if id == markedBy[key] or position > room or sub(id, 1, 1) ~= kind then return end
      call('PUBLISH', channel .. sub(id, 2, 17), id .. token)
    end
  end

  -- A user without channel rights gets an error here, and its waiters poll.
  function Queue.finish()
    for _, key in ipairs(marked) do pcall(wake, key) end
  end

  return Queue
end

