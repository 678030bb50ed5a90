// Starts a list of a run's children. Followed by `filter`.
MATCH (run:Run {parent: $parent}) USING INDEX run:Run(parent) WHERE $from <= run.start < $before
