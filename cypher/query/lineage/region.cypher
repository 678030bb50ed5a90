// Reads the nearest assets that edges lead to from some starts, with their edges and datasets, so that a walk of many
// levels needs one round trip. Columns have only FEEDS edges and datasets only FLOWS, so one statement serves both.
UNWIND $keys AS key
MATCH path = (anchor:Asset {key: key})-[:FEEDS|FED|FLOWS|FLOWED*0..]->(asset) USING INDEX SEEK anchor:Asset(key)
WHERE all(edge IN relationships(path) WHERE $now OR (edge.since <= $at AND edge.until > $since))
WITH DISTINCT asset LIMIT toInteger($limit)
WITH collect(asset) AS assets
CALL (assets) {
  UNWIND assets AS asset
  MATCH (dataset)-[:HAS]->(asset)
  RETURN collect(DISTINCT dataset) AS datasets
}
RETURN COLLECT {
  UNWIND assets AS asset
  RETURN [asset.detail, asset.labels, [
    (asset)-[edge:FEEDS|FED|FLOWS|FLOWED]->(other) WHERE $now OR (edge.since <= $at AND edge.until > $since) |
    [other.key, edge.since, edge.until, edge.first, edge.job, edge.carries, edge.blind, edge.detail]
  ]]
} AS assets, [dataset IN datasets | [dataset.detail, dataset.labels]] AS datasets
