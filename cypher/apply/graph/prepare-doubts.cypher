// Readies datasets that a MAY_FEED is about to leave. A row says whether one starts at any of its columns, for which
// the dataset gets a node that it and all its columns lead to.
UNWIND $doubted AS row
MATCH (dataset:Asset {key: row[0]}) USING INDEX SEEK dataset:Asset(key)
SET dataset:MayFeed
WITH dataset, row WHERE row[1] AND NOT EXISTS { (dataset)-[:AMONG]->() }
CREATE (anyColumn:Asset:AnyColumn {key: dataset.key + '*', dataset: dataset.key, labels: range(1, 0)})
FOREACH (member IN [dataset] + [(dataset)-[:HAS]->(column) | column] | CREATE (member)-[:AMONG]->(anyColumn))
