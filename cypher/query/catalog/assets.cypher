// Matches the live datasets or jobs under a prefix. `sort` holds only the start of a name, so the name is tested too.
MATCH (asset:Asset) WHERE $from <= asset.sort < $before AND asset.live
  AND ($namespace IS NULL OR coalesce(asset.address, asset.namespace) = $namespace) AND asset.name STARTS WITH $prefix
  AND ($environment IS NULL OR coalesce(asset.environment, 'production') = $environment)
