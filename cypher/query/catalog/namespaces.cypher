// How many live assets each namespace has.
MATCH (asset:Dataset|Job) WHERE asset.live
RETURN asset.namespace AS name, count(asset.columnCount) AS datasets, sum(asset.columnCount) AS columns,
  count(CASE WHEN asset:Job THEN 1 END) AS jobs
