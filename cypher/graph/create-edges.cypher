// Adds edges, grouped by their properties. Returns those that a label may have to cross.
UNWIND $rows AS row
UNWIND row.ends AS ends
MATCH (source:Asset {key: ends[0]})
MATCH (target:Asset {key: ends[1]})
CREATE (source)-[edge:$(row.type)]->(target)
SET edge = row.properties
WITH row, ends, source, target
WHERE row.type IN ['FEEDS', 'FLOWS'] AND any(labels IN [source.labels, target.labels, source.held, target.held] WHERE labels <> [])
RETURN ends[0] AS from, ends[1] AS to
