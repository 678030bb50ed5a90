// Where a list of one job's runs starts. The index gives their order. Followed by `filter`.
MATCH (run:Run) USING INDEX SEEK run:Run(job, start) WHERE run.job = $jobs[0] AND $from <= run.start < $before
