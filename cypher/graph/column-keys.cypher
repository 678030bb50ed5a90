// The keys of each dataset's columns, removed ones too, in order.
UNWIND $keys AS key
MATCH (dataset:Asset {key: key})
RETURN key, COLLECT { MATCH (dataset)-[:HAS]->(column) RETURN column.key ORDER BY column.position } AS columns
