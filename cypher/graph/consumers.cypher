// The datasets and jobs that these datasets have ever had an edge to.
UNWIND $rows AS key
MATCH (:Asset {key: key})-[:FLOWS|FLOWED|READ_BY|WAS_READ_BY]->(consumer)
RETURN DISTINCT key, consumer.key AS consumer, consumer:Job AS isJob
