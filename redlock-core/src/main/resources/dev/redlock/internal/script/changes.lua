-- Collects a batch's writes to the state hash, so that two commands make them all.
--
-- Returns the fields that have changed so far, a function that changes one (false deletes it), and
-- a function that saves them.
local function changesTo(stateKey)
  local changed, order, size = {}, {}, 0

  local function write(field, value)
    if changed[field] == nil then
      size = size + 1
      order[size] = field
    end
    changed[field] = value
  end

  local function save()
    local MOST = 2000 -- unpack fails near 8,000 values.
    for from = 1, size, MOST do
      local sets, setCount, deletes, deleteCount = {}, 0, {}, 0
      for i = from, size < from + MOST and size or from + MOST - 1 do
        local field = order[i]
        local value = changed[field]
        if value then
          setCount = setCount + 2
          sets[setCount - 1], sets[setCount] = field, value
        else
          deleteCount = deleteCount + 1
          deletes[deleteCount] = field
        end
      end
      if setCount > 0 then call('HSET', stateKey, unpack(sets)) end
      if deleteCount > 0 then call('HDEL', stateKey, unpack(deletes)) end
    end
  end

  return changed, write, save
end

