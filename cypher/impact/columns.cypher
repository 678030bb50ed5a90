// A page of the columns, nearest first.
WITH reached, depth WHERE listed AND depth >= $afterDepth
MATCH (dataset)-[:HAS]->(reached)
WITH reached.key AS key, depth, dataset.sort AS sort, reached.position AS position
WHERE depth > $afterDepth OR sort > $afterSort OR (sort = $afterSort AND position > $afterPosition)
RETURN key, depth, sort, position
ORDER BY depth, sort, position LIMIT toInteger($limit)
