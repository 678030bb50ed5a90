// The datasets, columns and jobs that have a wanted label, removed ones too. $any is null for any label at all.
MATCH (holder:Asset) WHERE ($datasets <= holder.sort < $datasetsEnd OR $jobs <= holder.sort < $jobsEnd)
  AND ($namespace IS NULL OR coalesce(holder.address, holder.namespace) IN [$namespace, $jobNamespace]) AND holder.name STARTS WITH $prefix
  AND any(label IN holder.labels + coalesce(holder.held, []) WHERE $any IS NULL OR label IN $any)
WITH holder ORDER BY holder.sort
UNWIND [holder] + COLLECT { MATCH (holder)-[:HAS]->(column) RETURN column ORDER BY column.position } AS asset
WITH asset WHERE any(label IN asset.labels WHERE $any IS NULL OR label IN $any)
RETURN asset.key AS key, asset.labels AS labels LIMIT toInteger($limit)
