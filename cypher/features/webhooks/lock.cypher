// Locks a webhook, so that what follows sees its newest state.
MATCH (webhook:Webhook {name: $name}) USING INDEX SEEK webhook:Webhook(name)
SET webhook.locked = true
WITH webhook
