// Returns a page of the matched runs, newest first.
RETURN run.key AS key, run.start AS start
ORDER BY run.start DESC LIMIT toInteger($limit)
