// The labels of datasets and all their columns.
UNWIND $rows AS key
MATCH (dataset:Asset {key: key}) USING INDEX SEEK dataset:Asset(key)
RETURN key, dataset.detail AS detail, dataset.labels AS labels,
  [(dataset)-[:HAS]->(column) | [column.key, column.labels]] AS columns
