// Returns a page of the live columns that the walk reached, nearest first. Sorting by depth first means that only the
// levels which the page needs are read.
WITH depth, reached AS column WHERE depth > 0 AND $afterDepth <= depth <= $deepest
WITH depth, column ORDER BY depth
MATCH (dataset)-[:HAS]->(column) WHERE size([time IN column.spans WHERE time <= $at]) % 2 = 1
WITH column.key AS key, depth, dataset.sort AS sort, column.position AS position
WHERE depth > $afterDepth OR sort > $afterSort OR (sort = $afterSort AND position > $afterPosition)
RETURN key, depth, sort, position
ORDER BY depth, sort, position LIMIT toInteger($limit)
