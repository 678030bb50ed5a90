// Each dataset's columns, removed ones too, in order. A column's key is in its `detail`.
UNWIND $keys AS key
MATCH (dataset:Asset {key: key}) USING INDEX SEEK dataset:Asset(key)
RETURN key, COLLECT {
  MATCH (dataset)-[:HAS]->(column) RETURN [column.detail, column.labels] ORDER BY column.position
} AS columns
