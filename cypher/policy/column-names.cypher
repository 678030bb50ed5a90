// The names of these datasets' columns.
UNWIND $rows AS key
MATCH (dataset:Asset {key: key})
RETURN key, [(dataset)-[:HAS]->(column) | column.name] AS names
