// The datasets that it touches, by the least depth of anything in them, and of anything but a start.
OPTIONAL MATCH (holder)-[:HAS]->(reached)
WITH coalesce(holder, reached) AS dataset, min(depth) AS nearest, min(nullIf(depth, 0)) AS depth
RETURN nearest, depth, collect(dataset.key) AS keys
