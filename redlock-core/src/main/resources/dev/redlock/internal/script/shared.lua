-- Small functions that the files behind this one share.

-- Lua's own conversion to text keeps only 14 digits.
local function digits(number)
  return format('%.0f', number)
end

-- Every record in the state hash starts with its expiry, in 13 digits of milliseconds.
local function expiryOf(record)
  return tonumber(sub(record, 1, 13))
end

-- Readers and permits put their "share" in the plain key, in place of a holder's value.
local function shareKind(value)
  return value == 'redlock:readers' and 'r' or value and value:find('^redlock:permits:%d+$') and 'p'
end

-- Removes the expired members of a sorted set, and with `command` from its twin. Returns them.
local function prune(nowMs, expiries, twin, command)
  local expired = call('ZRANGEBYSCORE', expiries, '-inf', '(' .. digits(nowMs))
  for _, member in ipairs(expired) do
    call('ZREM', expiries, member)
    call(command, twin, member)
  end
  return expired
end

