// How many live assets have each label. A dataset's `tally` counts its columns under each label in `held`, or
// without that, in `labels`.
MATCH (asset:Dataset|Job) WHERE asset.live
WITH asset, coalesce(asset.held, asset.labels) AS held
UNWIND range(0, size(held) - 1) AS index
WITH asset, held[index] AS label, asset.tally[index] AS columns WHERE NOT label STARTS WITH 'p:'
RETURN label, count(CASE WHEN asset:Dataset AND label IN asset.labels THEN 1 END) AS datasets, sum(columns) AS columns,
  count(CASE WHEN asset:Job THEN 1 END) AS jobs
