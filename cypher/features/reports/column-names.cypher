// For each of some labels, the names of the live columns that have it in some datasets.
UNWIND $keys AS key
MATCH (dataset:Asset {key: key})-[:HAS]->(column) USING INDEX SEEK dataset:Asset(key)
UNWIND [label IN column.labels WHERE label IN $labels] AS label
WITH label, column WHERE column.live
RETURN label, collect(DISTINCT column.name) AS names
