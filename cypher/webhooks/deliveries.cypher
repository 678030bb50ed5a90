// A webhook's log, newest first.
MATCH (delivery:Delivery {webhook: $name}) WHERE delivery.number > 0
RETURN delivery.json AS json ORDER BY delivery.number DESC
