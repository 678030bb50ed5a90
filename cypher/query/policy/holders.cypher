// Reads what a policy's selectors need of every dataset and job. The driver is slow to read many rows, or one long one.
MATCH (asset:Dataset|Job)
WITH collect([asset.key, asset:Job, asset.names, asset.labels, asset.live]) AS holders
UNWIND range(0, size(holders) - 1, 200) AS start
RETURN holders[start..start + 200] AS holders
