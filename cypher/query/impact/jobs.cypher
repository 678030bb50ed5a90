// Finds the jobs of the column edges that the walk crosses into these datasets.
WITH collect(reached) AS everything
UNWIND $datasets AS key
MATCH (anchor:Asset {key: key})-[:HAS*0..1]->()<-[edge:FEEDS|FED|SHAPES|SHAPED]-(source) USING INDEX SEEK anchor:Asset(key)
WHERE source IN everything AND ($now OR edge.since <= $at < edge.until)
RETURN collect(DISTINCT edge.job) AS jobs
