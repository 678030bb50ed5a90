// Starts a list of the drift of all datasets. Followed by `filter`.
MATCH (drift:Drift) WHERE $from <= drift.order < $before
