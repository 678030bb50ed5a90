// Writes a step's assets and drift. Labels are left to propagation. They start as an empty range, which unlike `[]`
// takes no record of its own.
FOREACH (row IN $created |
  CREATE (asset:Asset:Declaring:$(row.label)) SET asset = row.properties, asset.labels = range(1, 0)
)
WITH 1 AS one
CALL () {
  UNWIND $createdColumns AS row
  MATCH (dataset:Asset {key: row.dataset}) USING INDEX SEEK dataset:Asset(key)
  OPTIONAL MATCH (dataset)-[:AMONG]->(anyColumn)
  WITH dataset, anyColumn, row, row.shared AS alike
  WITH dataset, anyColumn, row, alike {.*, wordCount: toInteger(alike.wordCount), labels: range(1, 0)} AS shared
  UNWIND row.columns AS own
  CREATE (dataset)-[:HAS]->(column:Asset:Column)
  SET column = shared {
    .*, key: own[0], detail: own[1], name: own[2], nameWords: own[3], leaves: own[4], position: toInteger(own[5])
  }
  WITH column, anyColumn, shared WHERE shared.declared IS NOT NULL OR anyColumn IS NOT NULL
  FOREACH (_ IN CASE WHEN anyColumn IS NOT NULL THEN [1] END | CREATE (column)-[:AMONG]->(anyColumn))
  WITH column, shared WHERE shared.declared IS NOT NULL
  SET column:Declaring
}
CALL () {
  UNWIND $updated AS row
  MATCH (asset:Asset {key: row.key}) USING INDEX SEEK asset:Asset(key)
  SET asset += row.properties
  WITH asset, row WHERE row.properties.declared IS NOT NULL
  SET asset:Declaring
}
// Keeps BUILT_BY up to date. A row's job is null where the dataset has no job, or several.
CALL () {
  UNWIND $soleJobs AS row
  MATCH (dataset:Asset {key: row[0]}) USING INDEX SEEK dataset:Asset(key)
  OPTIONAL MATCH (job:Asset {key: row[1]}) USING INDEX SEEK job:Asset(key)
  FOREACH (outdated IN [(dataset)-[edge:BUILT_BY]->(other) WHERE job IS NULL OR other <> job | edge] | DELETE outdated)
  WITH dataset, job WHERE job IS NOT NULL
  MERGE (dataset)-[:BUILT_BY]->(job)
}
// Deletes the schema changes that no longer follow, now that later facts have arrived.
CALL () {
  UNWIND $outdatedDrift AS row
  MATCH (drift:Drift {dataset: row.dataset}) USING INDEX drift:Drift(dataset) WHERE drift.index >= row.from
  DELETE drift
}
FOREACH (properties IN $newDrift | CREATE (drift:Drift) SET drift = properties)
