// All that column edges reach from the starts, each once at its least depth. A dataset stands for its columns, so the
// step to them is not counted. The other files of this folder follow it.
UNWIND $starts AS start
MATCH (origin:Asset {key: start.key})
CALL (origin) {
  MATCH path = (origin)-[:FEEDS|FED|SHAPES|SHAPED|HAS*0..]->(reached)
  WHERE all(edge IN relationships(path) WHERE $now OR edge.since IS NULL OR edge.since <= $at < edge.until)
  RETURN reached, min(length(path)) AS steps
}
WITH reached, min(start.depth + CASE WHEN steps > 0 AND origin:Dataset THEN steps - 1 ELSE steps END) AS depth
WITH reached, depth, depth > 0 AND reached:Column AND CASE
  WHEN $now THEN reached.live
  ELSE size([time IN reached.spans WHERE time <= $at]) % 2 = 1
END AS listed
