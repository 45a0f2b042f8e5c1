-- The restart wait: whether this node may vote, and the floor under its tokens.
--
-- stored:   the state hash's format, identity, wait, voteAt, floor, epoch and settledAt
-- now:      the node's time in microseconds, like all times here but the two waits, which are ms
-- told:     the client's restart wait, or 0 from a client that must not start or change one
-- adoption: '' or "identity cause", and for a node behind Sentinels or in a Cluster " epoch"
--
-- Returns the identity, the epoch, the restart wait, the time at which the node votes, and the floor.
local function restartWait(stateKey, stored, now, told, adoption)
  local identity, wait, epoch = stored[2], tonumber(stored[3]) or 0, stored[6] or '0'
  local voteAt, floor = tonumber(stored[4]) or 0, tonumber(stored[5]) or 0
  -- The end of the longer wait after a failover, while clients may still count the old server.
  local settledAt = tonumber(stored[7]) or 0

  if adoption ~= '' or told > wait or told > 0 and (voteAt > now or settledAt > now) then
    local adopted, cause, newEpoch = adoption:match('^(%S+) (%S+) ?(%d*)$')
    local longer, earlierVoteAt, earlierSettledAt = math.max(told - wait, 0), voteAt, settledAt

    -- Without the clamp, a clock that was set back would keep the node out for as long. A step of
    -- less than one wait is sat out, or tokens would lead the clock by more than a floor allows for.
    local function adjusted(finish, span)
      if finish <= now then return finish end
      if finish > now + span * 2000 then finish = now + span * 1000 end
      return finish + longer * 1000
    end
    voteAt, settledAt = adjusted(voteAt, wait), adjusted(settledAt, wait + ENDORSEMENT_MILLIS)
    wait = wait + longer

    -- Version 0.1 stores its count of evicted keys behind the colon. Only the part before it counts.
    local forgot = adopted and adopted:match('[^:]*') ~= (identity or ''):match('[^:]*')
    local switched = adopted and newEpoch ~= '' and (forgot or newEpoch ~= epoch)
    if forgot then identity, voteAt = adopted, now + wait * 1000 end
    if switched then epoch, settledAt = newEpoch, now + (wait + ENDORSEMENT_MILLIS) * 1000 end
    if cause == 'skipped' and (forgot or switched or voteAt > now or settledAt > now) then
      -- A floor at the end of the skipped wait would carry tokens past the next skip's floor.
      voteAt, settledAt, floor = now, 0, 0
    elseif not (forgot or switched) then
      cause = nil
    end

    if identity and (cause or longer > 0 or voteAt ~= earlierVoteAt or settledAt ~= earlierSettledAt) then
      -- No token that this node forgot is above the floor.
      floor = math.max(floor, voteAt + LEAD)
      -- A value of over 64 bytes keeps the server from packing the hash into a list, which it would
      -- search from the start for every field.
      call('HSET', stateKey, 'format', FORMAT, 'identity', identity, 'wait', digits(wait),
        'voteAt', digits(voteAt), 'floor', digits(floor),
        'about', 'Redlock for Java keeps its holders and tokens here. Deleting this costs a restart wait.')
      if switched or settledAt ~= earlierSettledAt then
        call('HSET', stateKey, 'epoch', epoch, 'settledAt', digits(settledAt))
      end
      if cause then call('HSET', stateKey, 'cause', cause) end
    elseif not identity then
      wait = wait - longer
    end
  end
  return identity, epoch, wait, math.max(voteAt, settledAt), floorOf(floor, settledAt)
end

