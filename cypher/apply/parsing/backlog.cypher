// One run for each of some questions that have no answer yet.
MATCH (run:Run) USING INDEX SEEK run:Run(pending) WHERE run.pending > $after
WITH run ORDER BY run.pending LIMIT toInteger($limit)
RETURN run.pending AS question, min(run.key) AS key ORDER BY question
