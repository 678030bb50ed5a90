// Counts the live columns and datasets that a possible tag reaches from each start, except where the tag is certain.
UNWIND $rows AS row
WITH row.start AS start, row.label AS label, row.tag AS tag, row.crosses AS crosses
MATCH (seed:Asset {key: start}) USING INDEX SEEK seed:Asset(key)
CALL (seed, label, tag, crosses) {
  MATCH (seed)(()-[edge:FEEDS|RETAINS|MAY_FEED|HAS|AMONG WHERE coalesce(edge.carries, $within) IN crosses]->(heir
    WHERE label IN heir.labels
  ))*(reached)
  WITH DISTINCT reached WHERE reached.live AND label IN reached.labels AND NOT tag IN reached.labels
  OPTIONAL MATCH (dataset)-[:HAS]->(reached)
  RETURN count(dataset) AS columns, count(DISTINCT coalesce(dataset, reached)) AS datasets
}
RETURN start, label, columns, datasets
