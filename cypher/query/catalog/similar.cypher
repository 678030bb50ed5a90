// Live assets with words near those of a query, for suggestions.
CALL db.index.fulltext.awaitEventuallyConsistentIndexRefresh()
CALL db.index.fulltext.queryNodes('asset_words', $query) YIELD node AS asset
WHERE asset.live AND ($kinds IS NULL OR any(kind IN labels(asset) WHERE kind IN $kinds))
RETURN asset.key AS key LIMIT toInteger($limit)
