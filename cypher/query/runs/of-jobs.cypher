// Starts a list of the runs of several jobs. Followed by `filter`.
MATCH (run:Run) USING INDEX SEEK run:Run(job, start) WHERE run.job IN $jobs AND $from <= run.start < $before
