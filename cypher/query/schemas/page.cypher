// Returns a page of the matched drift, newest first.
RETURN drift.order AS order, drift.dataset AS dataset, drift.json AS json
ORDER BY drift.order DESC LIMIT toInteger($limit)
