// Writes a step's assets and drift. Labels are propagation's to set.
FOREACH (row IN $created | CREATE (asset:Asset:$(row.label)) SET asset = row.properties, asset.labels = [])
WITH 1 AS one
CALL () {
  UNWIND $createdColumns AS row
  MATCH (dataset:Asset {key: row.dataset})
  UNWIND row.columns AS properties
  CREATE (dataset)-[:HAS]->(column:Asset:Column)
  SET column = properties, column.labels = []
}
CALL () {
  UNWIND $updated AS row
  MATCH (asset:Asset {key: row.key})
  SET asset += row.properties
}
// Schema changes that later facts have explained otherwise.
CALL () {
  UNWIND $outdatedDrift AS row
  MATCH (drift:Drift {dataset: row.dataset}) USING INDEX drift:Drift(dataset) WHERE drift.index >= row.from
  DELETE drift
}
FOREACH (properties IN $newDrift | CREATE (drift:Drift) SET drift = properties)
