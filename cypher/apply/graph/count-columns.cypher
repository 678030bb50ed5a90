// Counts the columns of these datasets, removed ones too.
UNWIND $rows AS key
MATCH (dataset:Asset {key: key}) USING INDEX SEEK dataset:Asset(key)
RETURN sum(dataset.columnCount + dataset.removedColumns) AS count
