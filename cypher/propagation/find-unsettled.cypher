// For assets whose edges or declarations changed: the labels that they may have to lose, and those they may gain.
UNWIND $rows AS key
MATCH (asset:Asset {key: key})
WITH key, asset, coalesce(asset.labels, []) AS has
WITH key, [label IN has WHERE NOT label IN coalesce(asset.declared, [])] AS doubted, COLLECT {
  UNWIND [asset.declared] + [(neighbour)-[:FEEDS|FLOWS]->(asset) | neighbour.labels] AS labels
  UNWIND labels AS label
  WITH DISTINCT label WHERE NOT label IN has
  RETURN label
} AS offered
WHERE size(doubted) + size(offered) > 0
RETURN key, doubted, offered
