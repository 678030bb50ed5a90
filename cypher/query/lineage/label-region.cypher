// Reads the edges that labels could have crossed at a time, and the columns on them that have declarations. If the walk
// meets no declaration, as is usual, nothing is sent. Node ids stand for columns, since keys take longer to read.
// Possible tags travel through datasets too, and with $needsDoubt a region without a doubt is not sent.
UNWIND $keys AS key
MATCH (start:Asset {key: key}) USING INDEX SEEK start:Asset(key)
WITH key, start, COLLECT {
  MATCH (start)(()-[edge:FEEDS|FED|RETAINS|RETAINED|MAY_FEED|MAY_HAVE_FED|HAS|AMONG
    WHERE edge.carries IS NULL OR (edge.carries IN $crosses AND edge.since <= $at AND edge.until > $since)
  ]->())+(column)
  RETURN DISTINCT column
} AS beyond
WHERE any(column IN beyond WHERE column:Declaring)
WITH collect([id(start), key]) AS starts, collect(start) AS first, collect(beyond) AS walks
CALL (walks) {
  UNWIND walks AS walk
  UNWIND walk AS column
  RETURN collect(DISTINCT column) AS beyond
}
WITH starts, first, beyond WHERE NOT $needsDoubt OR any(column IN first + beyond WHERE EXISTS {
  (column)-[doubt:MAY_FEED|MAY_HAVE_FED]->() WHERE doubt.since <= $at AND doubt.until > $since
})
WITH starts, first, beyond, [column IN beyond WHERE column:Declaring AND NOT column:AnyColumn] AS declaring
CALL (declaring) {
  UNWIND declaring AS column
  MATCH (dataset)-[:HAS]->(column)
  RETURN collect(DISTINCT dataset) AS datasets
}
RETURN starts, COLLECT {
  UNWIND first + beyond AS column
  MATCH (column)-[edge:FEEDS|FED|RETAINS|RETAINED|MAY_FEED|MAY_HAVE_FED|HAS|AMONG]->(other)
  WHERE edge.carries IS NULL OR (edge.carries IN $crosses AND edge.since <= $at AND edge.until > $since)
  RETURN [id(column), id(other), coalesce(edge.carries, $within), type(edge) STARTS WITH 'MAY_']
} AS edges,
  [column IN declaring | [id(column), column.detail, column.labels]] AS declaring,
  [dataset IN datasets | [dataset.detail, dataset.labels]] AS datasets
