-- The commonest batch, in one loop, on a node that votes: grants of mutexes that are free and
-- releases by their owners, with nobody waiting; and hand-offs, with no fair waiter. It refuses
-- nothing. If anything is out of the ordinary, it writes nothing and leaves the batch to batch.lua,
-- whose functions cost more to make than this takes to run. Its inputs are the names of request.lua.

repeat
  local wait, settledAt = tonumber(stored[3]), tonumber(stored[7]) or 0
  if keyCount == 0 or not letters:find('^r*[gh]*$') or ARGV[2] ~= '' or not stored[2] or not wait or told > wait
      or now < tonumber(stored[4]) or now < settledAt then
    break
  end

  local floor, byte = floorOf(tonumber(stored[5]), settledAt), string.byte
  local reply = { stored[2], stored[6] or '0', wait, now, 0, '', '', 0 }
  local grants, writes, grantCount = {}, {}, 0 -- key, value and TTL; and counters and records
  local keys, records, releaseCount = {}, {}, 0 -- to delete
  local tokens, lastTtl, times = {}, nil, nil -- by counter and by record, so that repeats show
  local position, ordinary, explained = 6 + counterCount, true, 0 -- of the keys that exist
  for i = 1, keyCount do
    local key = KEYS[2 + i]
    if i <= releases then
      ordinary = owns(found[i], ARGV[position])
      if not ordinary then break end
      releaseCount, position = i, position + 1
      keys[i], records[i], reply[8 + i] = key, '\255' .. key, DONE
    else
      local value, ttl, counter = ARGV[position], ARGV[position + 1], ARGV[6 + grantCount]
      local field, spare, free = fields[beforeRecords + i], 0, not stored[beforeRecords + i]
      if byte(letters, i) == 104 then -- h
        -- It takes the place of its release. Both have named the queue to EXISTS.
        local queue, before = KEYS[2 + keyCount + i], releaseCount
        for r = before, 1, -1 do
          if keys[r] == key then
            table.remove(keys, r)
            table.remove(records, r)
            releaseCount = releaseCount - 1
          end
        end
        local helpers = call('EXISTS', key .. '\255fair', queue, queue)
        free = releaseCount < before and helpers % 2 == 0
        spare, position, explained = tonumber(ARGV[position + 2]), position + 1, explained + 1 + helpers
      end
      local tokenText = sub(value, -16)
      local hint = tokenText + 0 -- tonumber would read it twice.
      local token = nextToken(tokens[counter] or (stored[beforeCounters + grantCount + 1] or 0) + 0, hint, spare, floor, now)
      ordinary = token and free and not tokens[field]
      if not ordinary then break end
      if token ~= hint then
        tokenText = format('%016.0f', token)
        value = sub(value, 1, -17) .. tokenText
      end
      if spare > 0 then tokenText = format('%016.0f', token + spare) end
      if ttl ~= lastTtl then lastTtl, times = ttl, recordTimes(nowMs, ttl, wait) end
      local g, w = 3 * grantCount, 4 * grantCount
      grants[g + 1], grants[g + 2], grants[g + 3] = key, value, ttl
      writes[w + 1], writes[w + 2], writes[w + 3], writes[w + 4] = counter, tokenText, field, times .. value
      tokens[counter], tokens[field], reply[8 + i] = token + spare, token, token
      grantCount, position = grantCount + 1, position + 2
    end
  end
  -- Any other key is a holder or a queue.
  if not ordinary or existing ~= explained then break end

  -- The first write shows whether the server takes any.
  if grantCount > 0 and type(redis.pcall('HSET', stateKey, unpack(writes))) == 'table' then break end
  for g = 1, 3 * grantCount, 3 do call('SET', grants[g], grants[g + 1], 'PX', grants[g + 2]) end
  if releaseCount > 0 then
    if grantCount > 0 then
      call('HDEL', stateKey, unpack(records))
    elseif type(redis.pcall('HDEL', stateKey, unpack(records))) == 'table' then
      break
    end
    call('DEL', unpack(keys))
  end
  return reply
until true

