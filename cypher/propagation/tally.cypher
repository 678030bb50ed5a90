// What datasets have. Their columns are read only where adding up a step's changes would not give the counts.
UNWIND $rows AS key
MATCH (dataset:Asset {key: key})
WITH key, dataset, key IN $rewritten OR dataset.removedColumns > 0 AS recounted
RETURN key, dataset.namespace AS namespace, dataset.name AS name, dataset:Outlet AS isOutlet,
  dataset.labels AS labels, dataset.own AS own, dataset.held AS held, dataset.tally AS tally,
  CASE WHEN recounted THEN [(dataset)-[:HAS]->(column) | [column.removed, column.labels]] END AS columns
