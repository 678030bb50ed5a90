// Every webhook, or only the one called $name.
MATCH (webhook:Webhook) WHERE $name IS NULL OR webhook.name = $name
RETURN webhook {.*, now: timestamp()} AS webhook ORDER BY webhook.name
