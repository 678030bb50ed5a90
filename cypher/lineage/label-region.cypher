// The columns that labels could have come from, over the edges of a time that labels cross. Most walks meet no
// declaration, and then nothing is sent.
UNWIND $keys AS key
MATCH (start:Asset {key: key})
WITH start, COLLECT {
  MATCH (start)(()-[edge:FEEDS|FED|RETAINS|RETAINED WHERE edge.carries IN $crosses AND edge.since <= $at AND edge.until > $since]->())+(column)
  RETURN DISTINCT column
} AS beyond
WHERE any(column IN beyond WHERE column:Declaring)
UNWIND [start] + beyond AS column
WITH DISTINCT column
RETURN column.key AS key, column:Declaring AS isDeclaring, [
  (column)-[edge:FEEDS|FED|RETAINS|RETAINED]->(other) WHERE edge.carries IN $crosses AND edge.since <= $at AND edge.until > $since |
  [other.key, edge.carries]
] AS sources
