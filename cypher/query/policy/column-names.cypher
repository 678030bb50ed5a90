// The names of these datasets' columns.
UNWIND $rows AS key
MATCH (dataset:Asset {key: key}) USING INDEX SEEK dataset:Asset(key)
RETURN key, [(dataset)-[:HAS]->(column) | column.name] AS names
