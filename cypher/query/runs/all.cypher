// Starts a list of all runs. Followed by `filter`.
MATCH (run:Run) WHERE $from <= run.start < $before
