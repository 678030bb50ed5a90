// A webhook's log, newest first.
MATCH (delivery:Delivery {webhook: $name}) USING INDEX SEEK delivery:Delivery(webhook) WHERE delivery.number > 0
RETURN delivery.json AS json ORDER BY delivery.number DESC
