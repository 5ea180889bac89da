"""The Lua scripts that write a partition's state. `store` has the keys, and the order of a large commit.

Each takes the partition's fixed keys and then any sections, and the owner as its first argument. It returns 0 if
that owner may not write. Nothing here reads a value as a number, as Lua's would lose the low bits of a 64-bit id.
"""

_NAMES = """
local head, sections, journal, outbox = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local staged = {journal = KEYS[5], outbox = KEYS[6]}
local owner, sequence = unpack(redis.call('HMGET', head, 'owner', 'sequence'))
"""
_IF_OWNER = """
if owner ~= ARGV[1] then return 0 end
"""
_IF_NEXT_COMMIT = """
if sequence == ARGV[3] then return 1 end  -- Applied already: only the reply was lost.
if (sequence or '0') ~= ARGV[2] or redis.call('EXISTS', journal) == 1 then return 0 end
"""
# From ARGV[at] on, for each section: its name, a count, and so many fields and values.
_WRITE = """
for k = 7, #KEYS do
  redis.call('SADD', sections, ARGV[at])
  local last = at + 1 + 2 * ARGV[at + 1]
  for field = at + 2, last, 2 do
    if ARGV[field + 1] == '' then
      redis.call('HDEL', KEYS[k], ARGV[field])
    else
      redis.call('HSET', KEYS[k], ARGV[field], ARGV[field + 1])
    end
  end
  at = last + 1
end
return 1
"""
_EVEN_WHEN_FULL = "#!lua flags=allow-oom"

CLAIM = f"""{_EVEN_WHEN_FULL}{_NAMES}
local stored = redis.call('HMGET', head, 'owner', 'sequence', 'position', 'log', 'outbox')
redis.call('HSET', head, 'owner', ARGV[1])
redis.call('UNLINK', staged.journal, staged.outbox)
return stored
"""

STAGE = f"""#!lua{_NAMES}{_IF_OWNER}{_IF_NEXT_COMMIT}
redis.call('HSET', staged[ARGV[4]], ARGV[5], ARGV[6])
return 1
"""

COMMIT = f"""#!lua{_NAMES}{_IF_OWNER}{_IF_NEXT_COMMIT}
local journal_pieces, outbox_pieces = tonumber(ARGV[7]), tonumber(ARGV[8])
-- A failover can lose pieces.
if redis.call('HLEN', staged.journal) ~= journal_pieces then return 0 end
if redis.call('HLEN', staged.outbox) ~= outbox_pieces then return 0 end
redis.call('HSET', head, 'sequence', ARGV[3], 'position', ARGV[4], 'log', ARGV[5], 'outbox', ARGV[6])
redis.call('UNLINK', outbox)
if journal_pieces > 0 then redis.call('RENAME', staged.journal, journal) end
if outbox_pieces > 0 then redis.call('RENAME', staged.outbox, outbox) end
local at = 9{_WRITE}"""

APPLY = f"""{_EVEN_WHEN_FULL}{_NAMES}{_IF_OWNER}
if redis.call('HDEL', journal, ARGV[2]) == 0 then return 1 end
local at = 3{_WRITE}"""

CLEAR_OUTBOX = f"""{_EVEN_WHEN_FULL}{_NAMES}
if owner == ARGV[1] then
  redis.call('HDEL', head, 'outbox')
  redis.call('UNLINK', outbox)
end
"""

# Changes nothing. Its key is a partition's head, and its argument the name of the layout's key.
TRY_RIGHTS = f"""{_EVEN_WHEN_FULL}
local key, forbidden = KEYS[1], {{}}
for _, call in ipairs({{
  {{'GET', ARGV[1]}}, {{'SET', ARGV[1], ''}}, {{'MULTI'}}, {{'EXEC'}},
  {{'EXISTS', key}}, {{'RENAME', key, key}}, {{'UNLINK', key}}, {{'SADD', key, ''}}, {{'SMEMBERS', key}},
  {{'HSET', key, '', ''}}, {{'HDEL', key, ''}}, {{'HGET', key, ''}}, {{'HMGET', key, ''}},
  {{'HGETALL', key}}, {{'HKEYS', key}}, {{'HVALS', key}}, {{'HLEN', key}},
}}) do
  if not redis.acl_check_cmd(unpack(call)) then table.insert(forbidden, call[1]) end
end
return forbidden
"""
