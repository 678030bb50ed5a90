// Every edge that has ever led into these jobs, or these datasets and their columns.
UNWIND $rows AS key
MATCH (anchor:Asset {key: key})-[:HAS*0..1]->(target)<-[edge:FEEDS|FED|FLOWS|FLOWED|SHAPES|SHAPED|READ_BY|WAS_READ_BY|RETAINS|RETAINED|MAY_FEED|MAY_HAVE_FED]-(source) USING INDEX SEEK anchor:Asset(key)
RETURN key, collect([type(edge), source.key, target.key, edge.since, edge.until, edge.first, edge.job, edge.detail]) AS edges
