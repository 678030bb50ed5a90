// Works out which possible tags start at these assets, and at the assets that they may feed: the tags that are certain
// at the source of a MAY_FEED. Labels are 't:TAG' and 'p:TAG'. Tags that travel in the other direction are left alone.
// Returns the assets whose `suspected` changed.
UNWIND $rows AS key
MATCH (start:Asset {key: key}) USING INDEX SEEK start:Asset(key)
UNWIND [start] + [(start)-[:MAY_FEED]->(heir) | heir] AS asset
WITH asset, min(key) AS near
WITH asset, near, coalesce(asset.suspected, []) AS before, COLLECT {
  MATCH (source)-[edge:MAY_FEED]->(asset)
  MATCH (holder:Asset {key: coalesce(source.dataset, source.key)}) USING INDEX SEEK holder:Asset(key)
  UNWIND coalesce(holder.held, holder.labels) AS label
  WITH edge, label WHERE label STARTS WITH 't:' AND edge.carries IN coalesce($crosses[label], $usual)
  WITH DISTINCT 'p' + substring(label, 1) AS possible WHERE NOT possible IN coalesce(asset.blocked, [])
  RETURN possible
} AS found
WITH asset, near, before, found + [label IN before WHERE (label IN $upstream) <> $isUpstream] AS after
WHERE size(after) <> size(before) OR any(label IN after WHERE NOT label IN before)
SET asset.suspected = after, asset:Declaring
RETURN asset.key AS key, near
