// Starts a list of the drift of some datasets. Followed by `filter`.
MATCH (drift:Drift) USING INDEX drift:Drift(dataset) WHERE drift.dataset IN $datasets AND $from <= drift.order < $before
