// For assets whose edges or declarations changed, finds the labels that they may lose (`doubted`) or gain (`offered`).
UNWIND $rows AS key
MATCH (asset:Asset {key: key}) USING INDEX SEEK asset:Asset(key)
WITH key, asset, asset.labels AS has, coalesce(asset.declared, []) + coalesce(asset.formed, []) + coalesce(asset.suspected, []) AS own
WITH key, [label IN has WHERE NOT label IN own] AS doubted, COLLECT {
  UNWIND [own] + [(neighbour)-[:FEEDS|RETAINS|MAY_FEED|HAS|AMONG]->(asset) | neighbour.labels] AS labels
  UNWIND labels AS label
  WITH DISTINCT label WHERE NOT label IN has
  RETURN label
} AS offered
WHERE size(doubted) + size(offered) > 0
RETURN key, doubted, offered
