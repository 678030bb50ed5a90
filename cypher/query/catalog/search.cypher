// The live assets that match a query which `search.ts` made of plain words. Followed by `labelled`.
CALL db.index.fulltext.awaitEventuallyConsistentIndexRefresh()
CALL db.index.fulltext.queryNodes('asset_words', $query) YIELD node AS asset, score
WHERE asset.live AND ($kinds IS NULL OR any(kind IN labels(asset) WHERE kind IN $kinds))
  AND ($namespace IS NULL OR coalesce(asset.address, asset.namespace,
    [(dataset)-[:HAS]->(asset) | coalesce(dataset.address, dataset.namespace)][0]) IN [$namespace, $address])
  AND ($environment IS NULL OR $environment = coalesce(asset.environment,
    [(dataset)-[:HAS]->(asset) | dataset.environment][0], 'production'))
