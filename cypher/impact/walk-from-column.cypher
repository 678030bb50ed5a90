// In place of `walk` for one column, where it takes half the time.
MATCH path = (:Asset {key: $starts[0].key})-[:FEEDS|SHAPES|HAS*0..]->(reached)
WITH reached, min(length(path)) AS depth
