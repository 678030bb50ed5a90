// What datasets and jobs are called, and the labels that they have.
UNWIND $rows AS key
MATCH (asset:Asset {key: key})
RETURN collect([key, asset:Job, asset.namespace, asset.name, asset.labels]) AS assets
