// Adds a label to each seed that should have it, and to every asset downstream that lacks it. Each walk sees the writes
// of the walk before, so no asset is visited twice. Only a Declaring asset has `declared`, `formed`, `suspected` and
// `blocked`. HAS and AMONG lie within one dataset, and carry what $within says.
UNWIND $rows AS row
WITH row.index AS index, row.label AS label, row.barrier AS barrier, row.crosses AS crosses, row.keys AS keys
UNWIND keys AS key
MATCH (seed:Asset {key: key}) USING INDEX SEEK seed:Asset(key)
CALL (seed, label, barrier, crosses) {
  WITH seed
  WHERE NOT label IN seed.labels
    AND (label IN seed.declared OR label IN seed.formed OR label IN seed.suspected
    OR (NOT barrier IN coalesce(seed.blocked, []) AND EXISTS {
      MATCH (carrier)-[edge:FEEDS|RETAINS|MAY_FEED|HAS|AMONG]->(seed)
      WHERE coalesce(edge.carries, $within) IN crosses AND label IN carrier.labels
    }))
  MATCH (seed)(()-[edge:FEEDS|RETAINS|MAY_FEED|HAS|AMONG WHERE coalesce(edge.carries, $within) IN crosses]->(heir
    WHERE NOT label IN heir.labels AND (NOT heir:Declaring OR NOT barrier IN coalesce(heir.blocked, []))
  ))*(reached)
  WITH DISTINCT reached
  // Properties are read fastest in one projection, while the walk is at the node and before the node is written.
  WITH reached, reached {.key, .labels} AS own
  WITH reached, own.key AS flipped, own.labels + label AS labels
  SET reached.labels = labels
  RETURN flipped
}
WITH index, collect(flipped) AS keys
// The driver is slow to read one long row.
UNWIND range(0, size(keys) - 1, 500) AS start
RETURN index, keys[start..start + 500] AS keys
