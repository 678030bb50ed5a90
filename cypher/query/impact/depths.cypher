// Groups the reached datasets by the least depth of any node in them, and the least depth of any node but a start.
OPTIONAL MATCH (holder)-[:HAS]->(reached)
WITH coalesce(holder, reached) AS dataset, min(depth) AS nearest, min(nullIf(depth, 0)) AS depth
WITH nearest, depth, dataset:Outlet AS leadsOn, collect(dataset.key) AS keys
// The driver is slow to read one long row.
UNWIND range(0, size(keys) - 1, 200) AS start
RETURN nearest, depth, leadsOn, keys[start..start + 200] AS keys
