-- Stores a cache entry unless a later holder of its lock has stored one. Returns 1 if it did.
-- KEYS: the entry, its fence. ARGV: the value, the token, the entry's and the fence's life in ms.

-- Tokens are below 2^53, so Lua compares them exactly. It would not print them exactly, which is
-- why the argument is stored and not the number.
if tonumber(ARGV[2]) < tonumber(redis.call('GET', KEYS[2]) or '0') then
  return 0
end
redis.call('SET', KEYS[2], ARGV[2], 'PX', ARGV[4])
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[3])
return 1
