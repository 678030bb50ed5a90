// Deletes a webhook and its log.
MATCH (webhook:Webhook {name: $name})
DELETE webhook
WITH 1 AS one
MATCH (delivery:Delivery {webhook: $name}) WHERE delivery.number > 0
DELETE delivery
