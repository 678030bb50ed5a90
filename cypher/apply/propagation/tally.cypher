// Reads the labels of datasets, and their counts. Columns are read only where the step's changes do not give the
// counts.
UNWIND $rows AS key
MATCH (dataset:Asset {key: key}) USING INDEX SEEK dataset:Asset(key)
WITH key, dataset, dataset {.namespace, .name, .labels, .own, .held, .tally, .removedColumns} AS read
WITH collect([
  elementId(dataset), key, read.namespace, read.name, dataset:MayFeed, read.labels, read.own, read.held, read.tally,
  CASE WHEN key IN $rewritten OR read.removedColumns > 0
    THEN [(dataset)-[:HAS]->(column) | [column.removed, column.labels]]
  END
]) AS datasets
// The driver is slow to read many rows, or one long one.
UNWIND range(0, size(datasets) - 1, 50) AS start
RETURN datasets[start..start + 50] AS datasets
