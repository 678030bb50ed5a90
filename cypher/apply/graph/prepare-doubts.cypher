// Prepares the datasets that a new MAY_FEED will leave. A row is a key, and whether the edge starts at any column of
// the dataset. If so, the dataset gets an AnyColumn node, to which the dataset and all its columns lead.
UNWIND $doubted AS row
MATCH (dataset:Asset {key: row[0]}) USING INDEX SEEK dataset:Asset(key)
SET dataset:MayFeed
WITH dataset, row WHERE row[1] AND NOT EXISTS { (dataset)-[:AMONG]->() }
CREATE (anyColumn:Asset:AnyColumn {key: dataset.key + '*', dataset: dataset.key, labels: range(1, 0)})
FOREACH (member IN [dataset] + [(dataset)-[:HAS]->(column) | column] | CREATE (member)-[:AMONG]->(anyColumn))
