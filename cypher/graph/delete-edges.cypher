// Deletes edges, and returns those that a label may have crossed.
UNWIND $rows AS id
MATCH (source)-[edge]->(target) WHERE elementId(edge) = id
WITH source, target, edge, type(edge) AS type
DELETE edge
WITH source, target WHERE type IN ['FEEDS', 'FLOWS'] AND (source.labels <> [] OR target.labels <> [])
RETURN source.key AS from, target.key AS to
