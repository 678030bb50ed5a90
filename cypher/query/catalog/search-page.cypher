// Returns a page of hits, best first. Among equal matches datasets come first, then jobs, and short names before long
// ones. Each hit comes with its node, and a column with its dataset's node too.
WITH asset, asset.key AS key,
  score + (CASE WHEN asset:Column THEN 0 WHEN asset:Job THEN 0.5 ELSE 1 END + 1.0 / (2 + asset.wordCount)) AS score
ORDER BY score DESC, key SKIP toInteger($offset) LIMIT toInteger($limit)
RETURN key, score, [[asset.detail, asset.labels]]
  + [(dataset)-[:HAS]->(asset) | [dataset.detail, dataset.labels]] AS nodes
