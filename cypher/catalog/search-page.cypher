// Best first. Each comes with its node, and a column with its dataset's too.
WITH asset, asset.key AS key, score + asset.rank AS score
ORDER BY score DESC, key SKIP toInteger($offset) LIMIT toInteger($limit)
RETURN key, score, [[asset.detail, coalesce(asset.labels, [])]]
  + [(dataset)-[:HAS]->(asset) | [dataset.detail, dataset.labels]] AS nodes
