// Gives a label to each seed that is due it, and to all that lack it beyond. Each walk sees what the one before did,
// so no asset is visited twice.
UNWIND $rows AS row
UNWIND row.keys AS key
MATCH (seed:Asset {key: key})
CALL (seed, row) {
  WITH seed
  WHERE NOT row.label IN seed.labels AND (row.label IN seed.declared OR (NOT row.barrier IN seed.blocked AND EXISTS {
    MATCH (carrier)-[edge:FEEDS|FLOWS]->(seed) WHERE edge.carries IN row.crosses AND row.label IN carrier.labels
  }))
  MATCH (seed)(()-[edge:FEEDS|FLOWS WHERE edge.carries IN row.crosses]->(heir
    WHERE NOT row.label IN heir.labels AND NOT row.barrier IN heir.blocked
  ))*(reached)
  WITH DISTINCT reached
  SET reached.labels = reached.labels + row.label
  RETURN reached.key AS flipped
}
RETURN row.index AS index, collect(flipped) AS keys
