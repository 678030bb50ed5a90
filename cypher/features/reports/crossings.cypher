// The columns that some columns have ever fed over certain kinds of edge, with those edges. An edge names its source by
// its index in $keys.
UNWIND range(0, size($keys) - 1) AS index
MATCH (anchor:Asset {key: $keys[index]})-[edge:FEEDS|FED]->(other) USING INDEX SEEK anchor:Asset(key)
WHERE edge.carries IN $crosses
WITH other, collect([index, edge.since, edge.until]) AS edges
RETURN collect([other.detail, other.labels, edges]) AS reached
