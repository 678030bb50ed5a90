// Deletes edges, and returns the column edges among them that a label may have crossed.
UNWIND $rows AS id
MATCH (source)-[edge]->(target) WHERE elementId(edge) = id
WITH source, target, edge, type(edge) AS type
DELETE edge
WITH source, target WHERE type = 'FEEDS' AND size(source.labels) > 0 AND size(target.labels) > 0
RETURN source.key AS from, target.key AS to
