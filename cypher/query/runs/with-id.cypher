// Starts a list of the runs with one id. Followed by `filter`.
MATCH (run:Run {id: $id}) USING INDEX run:Run(id) WHERE $from <= run.start < $before
