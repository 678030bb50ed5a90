// Finds a job's runs with SQL whose newest events lie in a range of time. `stretch` is the index of that range.
UNWIND $rows AS row
MATCH (run:Run) USING INDEX SEEK run:Run(job, sqlAt) WHERE run.job = row.job AND row.from <= run.sqlAt < row.before
  AND NOT (row.onlyJobEvents AND run.listed)
RETURN run.key AS key, row.stretch AS stretch
