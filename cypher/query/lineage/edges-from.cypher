// The edges of some types that lead from assets. Followed by `edge-rows`.
UNWIND $keys AS key
MATCH (anchor:Asset {key: key})-[edge:FEEDS|FED|FLOWS|FLOWED|SHAPES|SHAPED|READ_BY|WAS_READ_BY|RETAINS|RETAINED|MAY_FEED|MAY_HAVE_FED]->() USING INDEX SEEK anchor:Asset(key)
WHERE type(edge) IN $types AND (edge.blind OR NOT $blindOnly)
