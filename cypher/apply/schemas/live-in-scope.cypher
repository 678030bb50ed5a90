// Finds the datasets under a prefix that were live at a time. `spans` lists when each began and ceased to be live.
MATCH (dataset:Dataset)
WHERE any(name IN dataset.names WHERE name STARTS WITH $prefix)
  AND (size([time IN dataset.spans WHERE time <= $at]) % 2 = 1 OR $at IN dataset.spans)
RETURN dataset.key AS key
