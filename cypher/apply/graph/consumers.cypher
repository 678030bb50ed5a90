// The datasets and jobs that these datasets have ever had an edge to.
UNWIND $rows AS key
MATCH (anchor:Asset {key: key})-[:FLOWS|FLOWED|READ_BY|WAS_READ_BY]->(consumer) USING INDEX SEEK anchor:Asset(key)
RETURN DISTINCT key, consumer.key AS consumer, consumer:Job AS isJob
