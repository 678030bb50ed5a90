// Removes a label from each seed that no declaration reaches any more, and from all that may have inherited it there. A
// search for a declaration, unlike a look at the neighbours, is not fooled by a cycle. `spread` then restores the label
// where another path still brings it, starting from the assets in `fed`.
UNWIND $rows AS row
WITH row.index AS index, row.label AS label, row.barrier AS barrier, row.crosses AS crosses, row.keys AS keys
UNWIND keys AS key
MATCH (seed:Asset {key: key}) USING INDEX SEEK seed:Asset(key)
CALL (seed, label, barrier, crosses) {
  WITH seed
  WHERE label IN seed.labels
    AND NOT label IN coalesce(seed.declared, []) + coalesce(seed.formed, []) + coalesce(seed.suspected, [])
  WITH seed
  WHERE barrier IN seed.blocked OR NOT EXISTS {
    MATCH (seed)(()<-[edge:FEEDS|RETAINS|MAY_FEED|HAS|AMONG WHERE coalesce(edge.carries, $within) IN crosses]-(carrier
      WHERE label IN carrier.labels
        AND (NOT carrier:Declaring OR label IN carrier.declared OR label IN carrier.formed OR label IN carrier.suspected
          OR NOT barrier IN coalesce(carrier.blocked, []))
    ))+(origin)
    WITH DISTINCT origin
    WHERE origin:Declaring AND (label IN origin.declared OR label IN origin.formed OR label IN origin.suspected)
    RETURN origin
  }
  MATCH (seed)(()-[edge:FEEDS|RETAINS|MAY_FEED|HAS|AMONG WHERE coalesce(edge.carries, $within) IN crosses]->(heir
    WHERE label IN heir.labels AND (NOT heir:Declaring
      OR NOT label IN coalesce(heir.declared, []) + coalesce(heir.formed, []) + coalesce(heir.suspected, []))
  ))*(reached)
  WITH DISTINCT reached
  WITH reached, reached {.key, .labels} AS own
  WITH reached, own.key AS flipped, [other IN own.labels WHERE other <> label] AS left
  SET reached.labels = CASE WHEN size(left) > 0 THEN left ELSE range(1, 0) END
  RETURN reached, flipped
}
WITH index, label, crosses, collect(reached) AS stripped, collect(flipped) AS keys
// The driver is slow to read one long row.
UNWIND range(0, size(stripped) - 1, 500) AS start
WITH index, label, crosses, stripped, stripped[start..start + 500] AS some, keys[start..start + 500] AS keys
CALL (some, stripped, label, crosses) {
  UNWIND some AS asset
  MATCH (carrier)-[edge:FEEDS|RETAINS|MAY_FEED|HAS|AMONG]->(asset)
  // The first test changes no result, but saves reading the properties of most carriers.
  WHERE NOT carrier IN stripped AND label IN carrier.labels AND coalesce(edge.carries, $within) IN crosses
  RETURN collect(DISTINCT asset.key) AS fed
}
RETURN index, keys, fed
