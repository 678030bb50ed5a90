// Walks to all that column edges reach from the starts, each asset once at its least depth. A dataset stands for its
// columns, so the step to them is not counted. The other statements of this folder follow this one.
UNWIND $starts AS start
MATCH (origin:Asset {key: start.key}) USING INDEX SEEK origin:Asset(key)
WITH origin, start.depth AS base, CASE WHEN origin:Dataset THEN 1 ELSE 0 END AS uncounted
CALL (origin) {
  MATCH path = (origin)-[:FEEDS|FED|SHAPES|SHAPED|HAS*0..]->(reached)
  WHERE all(edge IN relationships(path) WHERE $now OR edge.since IS NULL OR edge.since <= $at < edge.until)
  RETURN reached, min(length(path)) AS steps
}
WITH reached, min(CASE steps WHEN 0 THEN base ELSE base + steps - uncounted END) AS depth
