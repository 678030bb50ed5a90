// Where a list of drift starts if no dataset narrows it. Followed by `filter`.
MATCH (drift:Drift) WHERE $from <= drift.order < $before
