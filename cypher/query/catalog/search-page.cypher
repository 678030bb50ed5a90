// Best first: among equal matches, datasets and then jobs, and short names before long ones. Each comes with its node,
// and a column with its dataset's too.
WITH asset, asset.key AS key,
  score + (CASE WHEN asset:Column THEN 0 WHEN asset:Job THEN 0.5 ELSE 1 END + 1.0 / (2 + asset.wordCount)) AS score
ORDER BY score DESC, key SKIP toInteger($offset) LIMIT toInteger($limit)
RETURN key, score, [[asset.detail, asset.labels]]
  + [(dataset)-[:HAS]->(asset) | [dataset.detail, dataset.labels]] AS nodes
