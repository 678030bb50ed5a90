// The columns of each dataset, in order.
WITH dataset, asset ORDER BY asset.position
RETURN dataset.key AS key, collect([asset.key, asset.position]) AS columns
