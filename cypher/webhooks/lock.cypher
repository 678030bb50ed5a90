// Locks a webhook, so that what follows sees its newest state.
MATCH (webhook:Webhook {name: $name})
SET webhook.locked = true
WITH webhook
