// Datasets with all their columns and drift.
UNWIND $keys AS key
MATCH (dataset:Asset {key: key}) USING INDEX SEEK dataset:Asset(key)
RETURN key, dataset.detail AS dataset,
  COLLECT { MATCH (dataset)-[:HAS]->(column) RETURN column.detail ORDER BY column.position } AS columns,
  COLLECT { MATCH (drift:Drift {dataset: key}) USING INDEX SEEK drift:Drift(dataset) RETURN drift.json ORDER BY drift.index } AS drift
