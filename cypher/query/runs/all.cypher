// Where a list of runs starts if nothing narrows it. Followed by `filter`.
MATCH (run:Run) WHERE $from <= run.start < $before
