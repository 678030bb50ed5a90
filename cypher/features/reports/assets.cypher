// Every dataset and job, with the dataset edges that have ever led into it.
MATCH (asset:Dataset|Job)
RETURN asset.detail AS detail, asset.labels AS labels, [
  (source)-[edge:FLOWS|FLOWED|READ_BY|WAS_READ_BY]->(asset) |
  [source.key, edge.job, edge.since, edge.until, coalesce(edge.blind, false)]
] AS edges
