// Datasets with a name under a prefix that were live at a time. `spans` holds the times at which that changed.
MATCH (dataset:Dataset)
WHERE any(name IN dataset.names WHERE name STARTS WITH $prefix)
  AND (size([time IN dataset.spans WHERE time <= $at]) % 2 = 1 OR $at IN dataset.spans)
RETURN dataset.key AS key
