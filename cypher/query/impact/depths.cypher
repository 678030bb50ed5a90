// The datasets that it touches, by the least depth of anything in them, and of anything but a start.
OPTIONAL MATCH (holder)-[:HAS]->(reached)
WITH coalesce(holder, reached) AS dataset, min(depth) AS nearest, min(nullIf(depth, 0)) AS depth
WITH nearest, depth, dataset:Outlet AS leadsOn, collect(dataset.key) AS keys
// The driver is slow to read one long row.
UNWIND range(0, size(keys) - 1, 200) AS start
RETURN nearest, depth, leadsOn, keys[start..start + 200] AS keys
