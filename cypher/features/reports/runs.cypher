// Counts each job's completed and failed runs in a week. Test results count even if they came in a job event.
MATCH (run:Run) WHERE $from <= run.start < $before
RETURN run.job AS job,
  count(CASE WHEN run.listed AND run.state = 'COMPLETED' THEN 1 END) AS completed,
  count(CASE WHEN run.listed AND run.state IN ['FAILED', 'ABORTED'] THEN 1 END) AS failed,
  sum(run.tests[0]) AS testsPassed, sum(run.tests[1]) AS testsFailed
