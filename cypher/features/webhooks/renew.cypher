// Follows `lock`. Keeps the right to send, unless it has passed to another.
WHERE webhook.holder = $holder
SET webhook.heldUntil = timestamp() + $lease
RETURN true AS held
