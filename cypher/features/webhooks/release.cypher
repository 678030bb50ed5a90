// Follows `lock`. Releases the lease and saves the outcome, unless a replay has moved the cursor meanwhile.
WHERE webhook.holder = $holder
SET webhook.holder = null, webhook.heldUntil = 0
WITH webhook WHERE webhook.round = $round
SET webhook += $properties, webhook.dueAt = timestamp() + $wait
