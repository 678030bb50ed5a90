// Follows `lock`. Resumes a webhook at once. $properties may give it a new cursor and a new round.
SET webhook += $properties, webhook.failures = 0, webhook.dueAt = 0, webhook.stopped = false
