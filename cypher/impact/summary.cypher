// The datasets that it touches, grouped by what they have in common. Reading a property of every column or edge would
// cost more than the walk, so columns are read only where their dataset cannot speak for them.
OPTIONAL MATCH (holder)-[:HAS]->(reached)
WITH coalesce(holder, reached) AS dataset, min(depth) AS nearest, min(CASE WHEN depth > 0 THEN depth END) AS depth,
  collect(CASE WHEN depth > 0 THEN reached END) AS hits
WITH dataset, nearest, depth, hits, dataset.key AS key, dataset.soleJob AS soleJob, dataset.labels AS labels,
  CASE WHEN $now THEN dataset.live ELSE size([time IN dataset.spans WHERE time <= $at]) % 2 = 1 END AS live
WITH dataset, nearest, depth, key, labels, live, CASE WHEN NOT key IN $origins THEN soleJob END AS job, CASE
  WHEN $now AND live AND dataset.removedColumns = 0 THEN [hit IN hits WHERE hit <> dataset]
  ELSE [hit IN hits WHERE hit <> dataset AND size([time IN hit.spans WHERE time <= $at]) % 2 = 1]
END AS columns
// With the labels of hit columns that their dataset does not show itself.
WITH dataset, nearest, depth, key, live, job, size(columns) AS columns, CASE
  WHEN NOT live OR depth IS NULL OR key IN $asked THEN []
  WHEN size(dataset.own) = 0 THEN labels
  ELSE labels + [label IN dataset.held WHERE NOT label IN labels AND any(column IN columns WHERE label IN column.labels)]
END AS labels
WITH nearest, depth, live, dataset:Outlet AS leadsOn,
  CASE WHEN job IS NULL THEN [(source)-[:FLOWS|FLOWED]->(dataset) | source.key] END AS sources,
  collect(key) AS keys, collect(job) AS jobs, sum(columns) AS columns, collect(DISTINCT labels) AS lists
RETURN nearest, depth, live, leadsOn, sources, keys, jobs, columns,
  COLLECT { UNWIND lists AS labels UNWIND labels AS label RETURN DISTINCT label } AS labels
