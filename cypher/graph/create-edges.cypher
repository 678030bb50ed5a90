// Adds edges, and returns the column edges among them that a label may have to cross.
UNWIND $rows AS row
MATCH (source:Asset {key: row.from})
MATCH (target:Asset {key: row.to})
CREATE (source)-[edge:$(row.type)]->(target)
SET edge = row.properties
WITH row, source, target WHERE row.type = 'FEEDS' AND size(source.labels) + size(target.labels) > 0
RETURN row.from AS from, row.to AS to
