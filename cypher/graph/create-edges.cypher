// Adds edges, grouped by their properties. Their ends are places in a list of keys, so that each is sought once.
// Returns the ends that have a label, which may have to cross.
UNWIND $rows AS row
WITH row, COLLECT { UNWIND row.keys AS key OPTIONAL MATCH (asset:Asset {key: key}) RETURN asset } AS assets
CALL (row, assets) {
  UNWIND row.groups AS alike
  UNWIND range(0, size(alike.ends) - 1, 2) AS index
  WITH alike, assets[toInteger(alike.ends[index])] AS source, assets[toInteger(alike.ends[index + 1])] AS target
  CREATE (source)-[edge:$(alike.type)]->(target)
  SET edge = alike.properties
  WITH source, target, alike WHERE alike.properties.blind OR target:Job
  SET source:Outlet
}
UNWIND assets AS asset
WITH asset WHERE asset.labels <> [] OR (asset:Dataset AND asset.held IS NOT NULL)
RETURN asset.key AS key
