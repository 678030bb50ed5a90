// Where a list of some jobs' runs starts. Followed by `filter`.
MATCH (run:Run) WHERE run.job IN $jobs AND $from <= run.start < $before
