// Deletes edges, and returns those that a label may have crossed. Edges are sought from their targets, since a search
// by id alone is planned as a scan while the store is small.
UNWIND $rows AS row
MATCH (target:Asset {key: row.to})<-[edge]-(source) USING INDEX SEEK target:Asset(key) WHERE elementId(edge) IN row.ids
WITH source, target, edge, type(edge) AS type
DELETE edge
WITH source, target, type
WHERE type = 'MAY_FEED' OR (type IN ['FEEDS', 'RETAINS'] AND (source.labels <> [] OR target.labels <> []))
RETURN type, source.key AS from, target.key AS to
