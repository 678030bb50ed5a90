// The edges into each job that end at its row's time or later. For the row's sources, also when earlier ones first began.
UNWIND $rows AS row
MATCH (job:Asset {key: row.key}) USING INDEX SEEK job:Asset(key)
RETURN row.key AS key,
  COLLECT {
    MATCH (source)-[edge:READ_BY|WAS_READ_BY]->(job) WHERE edge.until >= row.since
    RETURN [source.key, edge.since, edge.until, coalesce(edge.first, edge.since)]
  } AS recent,
  COLLECT {
    UNWIND row.sources AS key
    MATCH (source:Asset {key: key}) USING INDEX SEEK source:Asset(key)
    CALL (source, job, row) {
      MATCH (source)-[edge:WAS_READ_BY]->(job) WHERE edge.until < row.since
      RETURN coalesce(edge.first, edge.since) AS first LIMIT 1
    }
    RETURN [key, first]
  } AS earlier
