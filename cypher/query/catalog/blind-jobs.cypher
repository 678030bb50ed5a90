// Jobs with blind edges today, most first.
MATCH ()-[edge:FLOWS]->() WHERE edge.blind AND edge.job IS NOT NULL
WITH edge.job AS key, count(*) AS edges
MATCH (job:Asset {key: key}) USING INDEX SEEK job:Asset(key)
RETURN key ORDER BY edges DESC, job.sort
