// The jobs whose column edges it crosses.
MATCH (reached)-[edge:FEEDS|FED|SHAPES|SHAPED]->()
WHERE edge.job IS NOT NULL AND ($now OR edge.since <= $at < edge.until)
RETURN DISTINCT edge.job AS job
