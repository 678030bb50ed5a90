// New columns, grouped by dataset.
UNWIND $rows AS row
MATCH (dataset:Asset {key: row.dataset})
UNWIND row.columns AS properties
CREATE (dataset)-[:HAS]->(column:Asset:Column)
SET column = properties, column.labels = []
