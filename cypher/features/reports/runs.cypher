// How each job's runs fared in a week. Tests count in job events too.
MATCH (run:Run) WHERE $from <= run.start < $before
RETURN run.job AS job,
  count(CASE WHEN run.listed AND run.state = 'COMPLETED' THEN 1 END) AS completed,
  count(CASE WHEN run.listed AND run.state IN ['FAILED', 'ABORTED'] THEN 1 END) AS failed,
  sum(run.tests[0]) AS testsPassed, sum(run.tests[1]) AS testsFailed
