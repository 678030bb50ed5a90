// Deletes edges, and returns those that a label may have crossed. An edge is sought between its two ends, and one that
// holds is sought apart from those that have ended, so a long history is not read.
UNWIND $rows AS row
MATCH (source:Asset {key: row.from}) USING INDEX SEEK source:Asset(key)
MATCH (target:Asset {key: row.to}) USING INDEX SEEK target:Asset(key)
CALL (row, source, target) {
  WITH * WHERE row.holds
  MATCH (source)-[edge:FEEDS|FLOWS|SHAPES|READ_BY|RETAINS|MAY_FEED]->(target)
  RETURN edge
  UNION ALL
  WITH * WHERE NOT row.holds
  MATCH (source)-[edge:FED|FLOWED|SHAPED|WAS_READ_BY|RETAINED|MAY_HAVE_FED]->(target)
  RETURN edge
}
WITH row, source, target, edge
WHERE type(edge) = row.type AND edge.since = row.since AND edge.until = row.until AND edge.detail = row.detail
  AND coalesce(edge.first, edge.since) = row.first AND coalesce(edge.job, '') = row.job
DELETE edge
WITH row, source, target
WHERE row.type = 'MAY_FEED' OR (row.type IN ['FEEDS', 'RETAINS'] AND (source.labels <> [] OR target.labels <> []))
RETURN row.type AS type, row.from AS from, row.to AS to
