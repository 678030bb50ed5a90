// Takes a label from each seed that no declaration reaches any more, and from all that may have had it from there.
// A search for a declaration, unlike a look at the neighbours, is not fooled by a cycle. `spread` gives back the rest.
UNWIND $rows AS row
UNWIND row.keys AS key
MATCH (seed:Asset {key: key})
CALL (seed, row) {
  WITH seed
  WHERE row.label IN seed.labels AND NOT row.label IN seed.declared
  WITH seed
  WHERE row.barrier IN seed.blocked OR NOT EXISTS {
    MATCH (seed)(()<-[edge:FEEDS|FLOWS WHERE edge.carries IN row.crosses]-(carrier
      WHERE row.label IN carrier.labels AND (row.label IN carrier.declared OR NOT row.barrier IN carrier.blocked)
    ))+(origin)
    WITH DISTINCT origin WHERE row.label IN origin.declared
    RETURN origin
  }
  MATCH (seed)(()-[edge:FEEDS|FLOWS WHERE edge.carries IN row.crosses]->(heir
    WHERE row.label IN heir.labels AND NOT row.label IN heir.declared
  ))*(reached)
  WITH DISTINCT reached
  SET reached.labels = [label IN reached.labels WHERE label <> row.label]
  RETURN reached.key AS flipped
}
RETURN row.index AS index, collect(flipped) AS keys
