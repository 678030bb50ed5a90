// Reads the names and labels of datasets and jobs, for entries of the feed.
UNWIND $rows AS key
MATCH (asset:Asset {key: key}) USING INDEX SEEK asset:Asset(key)
RETURN key, CASE WHEN asset:Job THEN 'job' ELSE 'dataset' END AS kind, asset.namespace AS namespace, asset.name AS name,
  asset.labels AS labels, coalesce(asset.held, asset.labels) AS held
