// A new webhook.
CREATE (webhook:Webhook)
SET webhook = $properties
