// Follows `lock`. Extends the lease to send, unless another replica has taken it over.
WHERE webhook.holder = $holder
SET webhook.heldUntil = timestamp() + $lease
RETURN true AS held
