// What datasets have. Their columns are read only where adding up a step's changes would not give the counts.
UNWIND $rows AS row
MATCH (dataset:Asset {key: row[0]})
WITH row[0] AS key, dataset, row[1] OR dataset.removedColumns > 0 AS recounted
CALL (dataset, recounted) {
  WITH dataset WHERE recounted
  MATCH (dataset)-[:HAS]->(column)
  UNWIND column.labels AS label
  WITH label, count(CASE WHEN NOT column.removed THEN 1 END) AS columns
  RETURN collect([label, columns]) AS counts
}
RETURN collect([
  key, dataset.labels, dataset.own, dataset.held, dataset.tally, CASE WHEN recounted THEN counts END
]) AS datasets
