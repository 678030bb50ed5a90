// Datasets with all their columns and drift.
UNWIND $keys AS key
MATCH (dataset:Asset {key: key})
RETURN key, dataset.detail AS dataset,
  COLLECT { MATCH (dataset)-[:HAS]->(column) RETURN column.detail ORDER BY column.position } AS columns,
  COLLECT { MATCH (drift:Drift {dataset: key}) RETURN drift.json ORDER BY drift.index } AS drift
