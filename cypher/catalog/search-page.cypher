// Best first.
RETURN asset.key AS key, score + asset.rank AS score
ORDER BY score DESC, key SKIP toInteger($offset) LIMIT toInteger($limit)
