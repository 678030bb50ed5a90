// Adds edges, in groups with equal properties. Their ends are indexes into a list of keys, so each node is sought once.
// The indexes come as one text, which the driver sends far faster than a list.
UNWIND $rows AS row
WITH row, COLLECT { UNWIND row.keys AS key OPTIONAL MATCH (asset:Asset {key: key}) USING INDEX SEEK asset:Asset(key) RETURN asset } AS assets
CALL (row, assets) {
  UNWIND row.groups AS alike
  WITH alike, toIntegerList(split(alike.ends, ',')) AS ends
  UNWIND range(0, size(ends) - 1, 2) AS index
  WITH alike, assets[ends[index]] AS source, assets[ends[index + 1]] AS target
  CREATE (source)-[edge:$(alike.type)]->(target)
  SET edge = alike.properties
  WITH source, target, alike WHERE alike.properties.blind OR target:Job
  SET source:Outlet
}
