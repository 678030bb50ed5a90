// Where a list of some datasets' drift starts. Followed by `filter`.
MATCH (drift:Drift) USING INDEX drift:Drift(dataset) WHERE drift.dataset IN $datasets AND $from <= drift.order < $before
