// The environments that hold a live dataset or job.
MATCH (asset:Dataset|Job) WHERE asset.live
RETURN DISTINCT coalesce(asset.environment, 'production') AS name
