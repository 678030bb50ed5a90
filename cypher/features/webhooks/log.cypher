// Follows `lock`. Adds an attempt to the log, and drops the oldest.
SET webhook.logged = webhook.logged + 1
CREATE (:Delivery {webhook: $name, number: webhook.logged, json: $json})
WITH webhook
MATCH (old:Delivery {webhook: $name, number: webhook.logged - $kept}) USING INDEX SEEK old:Delivery(webhook)
DELETE old
