// Deletes a webhook and its log.
MATCH (webhook:Webhook {name: $name}) USING INDEX SEEK webhook:Webhook(name)
DELETE webhook
WITH 1 AS one
MATCH (delivery:Delivery {webhook: $name}) USING INDEX SEEK delivery:Delivery(webhook) WHERE delivery.number > 0
DELETE delivery
