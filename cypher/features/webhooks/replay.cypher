// Follows `lock`. Lets a webhook go on at once, from a cursor if one is given. That begins a new round.
SET webhook += $properties, webhook.failures = 0, webhook.dueAt = 0, webhook.stopped = false
