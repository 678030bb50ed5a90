// The columns of some datasets, and the edges into them that held at any time from $first to $last. Node ids stand for
// columns, and those that are alike are listed together, since the driver reads a list of numbers fastest.
UNWIND $keys AS key
MATCH (dataset:Asset {key: key})-[:HAS]->(column) USING INDEX SEEK dataset:Asset(key)
WITH key, column.spans AS life, collect(column) AS alike
WITH collect([key, life, [column IN alike | id(column)]]) AS columns, collect(alike) AS groups
CALL (groups) {
  UNWIND groups AS alike
  UNWIND alike AS column
  MATCH (source)-[edge:FEEDS|FED|RETAINS|RETAINED]->(column)
  WHERE edge.carries IN $crosses AND edge.since <= $last AND edge.until > $first
  WITH edge.carries AS carries,
    CASE WHEN edge.since > $first THEN edge.since ELSE $first END AS since,
    CASE WHEN edge.until <= $last THEN edge.until ELSE $last + 1 END AS until,
    collect(id(source)) AS sources, collect(id(column)) AS targets
  RETURN collect([carries, since, until, sources, targets]) AS edges
}
RETURN columns, edges
