// Follows `lock`. Gives one replica a lease to send the next message, by Neo4j's clock since replicas' clocks differ.
WHERE NOT webhook.stopped AND webhook.dueAt <= timestamp() AND webhook.heldUntil <= timestamp()
SET webhook.holder = $holder, webhook.heldUntil = timestamp() + $lease
RETURN webhook {.*, now: timestamp()} AS webhook
