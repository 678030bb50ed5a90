// Finds parse requests that have no answer yet, each with one of its runs. `question` is the request's digest.
MATCH (run:Run) USING INDEX SEEK run:Run(pending) WHERE run.pending > $after
WITH run ORDER BY run.pending LIMIT toInteger($limit)
RETURN run.pending AS question, min(run.key) AS key ORDER BY question
