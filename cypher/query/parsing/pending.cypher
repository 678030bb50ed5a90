// Counts the runs that wait for a parse: all of them, or those that name one of $datasets.
MATCH (run:Run) USING INDEX run:Run(pending) WHERE run.pending IS NOT NULL
  AND ($datasets IS NULL OR any(key IN run.datasets WHERE key IN $datasets))
RETURN count(run) AS count
