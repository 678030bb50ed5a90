// Starts a list of one job's runs, which the index gives in order. Followed by `filter`.
MATCH (run:Run) USING INDEX SEEK run:Run(job, start) WHERE run.job = $jobs[0] AND $from <= run.start < $before
