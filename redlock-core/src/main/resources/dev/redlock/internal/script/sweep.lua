-- Deletes the expired records in one page of the state hash, which holders that crashed have left.
-- The place of the next page is stored, so that short-lived clients make progress too.
--
-- Returns how many it deleted.
local function sweep(stateKey, nowMs)
  local from = call('HGET', stateKey, 'sweep') or '0'
  -- Locks still work for a user who may not scan.
  local page = redis.pcall('HSCAN', stateKey, from, 'MATCH', '\255*', 'COUNT', '200')
  if page.err then return 0 end
  local expired, found = {}, page[2]
  for i = 1, #found, 2 do
    if expiryOf(found[i + 1]) < nowMs then expired[#expired + 1] = found[i] end
  end
  if expired[1] then call('HDEL', stateKey, unpack(expired)) end
  if page[1] ~= '0' then
    call('HSET', stateKey, 'sweep', page[1])
  elseif from ~= '0' then
    call('HDEL', stateKey, 'sweep')
  end
  return #expired
end

