-- The plain keys. An exclusive holder's value there is its owner, '#' and its 16-digit token.

-- Two commands serve the whole batch. It is `quiet` where none of its keys has a queue or is of
-- another type, and then no operation needs to ask.
local values, quiet = {}, true
if KEYS[2] then
  local found, probes, size = call('MGET', unpack(KEYS, 2)), {}, 0
  for i = 1, #found do
    local key, value = KEYS[i + 1], found[i]
    if value then
      values[key] = value
    else
      size = size + 1
      probes[size] = key
    end
    size = size + 1
    probes[size] = key .. '\255queue'
  end
  quiet = call('EXISTS', unpack(probes)) == 0
end

local function get(key)
  local value = values[key]
  if value == nil and not quiet then
    value = call('EXISTS', key) == 1 and 'a key of another type'
    values[key] = value
  end
  return value
end

local function set(key, value, ttl)
  call('SET', key, value, 'PX', ttl)
  values[key] = value
end

local function owns(value, owner)
  return value and sub(value, 1, -18) == owner
end

-- Removes expired members from `expiries`, and with `command` from its twin. True if there were any.
local function prune(expiries, twin, command)
  local expired = call('ZRANGEBYSCORE', expiries, '-inf', '(' .. digits(nowMs))
  for _, member in ipairs(expired) do
    call('ZREM', expiries, member)
    call(command, twin, member)
  end
  return #expired > 0
end
