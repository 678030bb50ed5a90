// Replaces `walk` when the only start is a column, for which it takes half the time.
MATCH path = (anchor:Asset {key: $starts[0].key})-[:FEEDS|SHAPES|HAS*0..]->(reached) USING INDEX SEEK anchor:Asset(key)
WITH reached, min(length(path)) AS depth
