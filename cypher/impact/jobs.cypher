// The jobs whose column edges it crosses.
MATCH (reached)-[edge:FEEDS|FED|SHAPES|SHAPED]->()
WHERE $now OR edge.since <= $at < edge.until
RETURN collect(DISTINCT edge.job) AS jobs
