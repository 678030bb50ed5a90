// The nearest assets that edges lead to from some starts, each with its own edges, so that a walk of many levels
// needs one round trip. Columns have only FEEDS edges and datasets only FLOWS, so one statement serves both.
UNWIND $keys AS key
MATCH path = (:Asset {key: key})-[:FEEDS|FED|FLOWS|FLOWED*0..]->(asset)
WHERE all(edge IN relationships(path) WHERE $now OR (edge.since <= $at AND edge.until > $since))
WITH DISTINCT asset LIMIT toInteger($limit)
RETURN collect([asset.detail, asset.labels, [
  (asset)-[edge:FEEDS|FED|FLOWS|FLOWED]->(other) WHERE $now OR (edge.since <= $at AND edge.until > $since) |
  [other.key, edge.since, edge.until, edge.first, edge.job, edge.carries, edge.blind, edge.detail]
]]) AS assets
