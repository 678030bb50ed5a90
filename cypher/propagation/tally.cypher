// What datasets have. Their columns are read only where adding up a step's changes would not give the counts.
UNWIND $rows AS key
MATCH (dataset:Asset {key: key})
WITH key, dataset, dataset.labels AS labels, dataset.held AS held,
  key IN $rewritten OR dataset.removedColumns > 0 AS recounted
WITH collect([
  key, dataset.namespace, dataset.name, dataset:Outlet, labels, dataset.own, nullIf(held, labels), dataset.tally,
  CASE WHEN recounted THEN [(dataset)-[:HAS]->(column) | [column.removed, coalesce(column.labels, [])]] END
]) AS datasets
// The driver is slow to read many rows, or one long one.
UNWIND range(0, size(datasets) - 1, 100) AS start
RETURN datasets[start..start + 100] AS datasets
