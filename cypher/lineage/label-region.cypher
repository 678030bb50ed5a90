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
WITH collect([column.key, column:Declaring, [
  (column)-[edge:FEEDS|FED|RETAINS|RETAINED]->(other) WHERE edge.carries IN $crosses AND edge.since <= $at AND edge.until > $since |
  [other.key, edge.carries]
]]) AS columns, collect(CASE WHEN column:Declaring THEN column END) AS declaring
// With the nodes that hold the declarations.
CALL (declaring) {
  UNWIND declaring AS column
  MATCH (dataset)-[:HAS]->(column)
  RETURN collect(DISTINCT dataset) AS datasets
}
RETURN columns, [asset IN declaring + datasets | [asset.detail, coalesce(asset.labels, [])]] AS nodes
