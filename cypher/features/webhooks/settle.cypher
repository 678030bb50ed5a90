// Follows `lock`. Gives up the right to send and, unless a replay came between, notes how it went.
WHERE webhook.holder = $holder
SET webhook.holder = null, webhook.heldUntil = 0
WITH webhook WHERE webhook.round = $round
SET webhook += $properties, webhook.dueAt = timestamp() + $wait
