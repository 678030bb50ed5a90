// Follows `lock`. Gives one replica the right to send the next message. Neo4j's clock is the only one that counts.
WHERE NOT webhook.stopped AND webhook.dueAt <= timestamp() AND webhook.heldUntil <= timestamp()
SET webhook.holder = $holder, webhook.heldUntil = timestamp() + $lease
RETURN webhook {.*, now: timestamp()} AS webhook
