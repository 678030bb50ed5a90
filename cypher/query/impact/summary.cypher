// Sums up the datasets that the walk reached, grouped by what they have in common. Asking each column for its dataset
// would cost more than the walk, so datasets are sought along dataset edges. Every column edge has a dataset edge above
// it.
WITH collect(reached) AS everything
CALL (everything) {
  UNWIND $origins AS key
  MATCH path = (anchor:Asset {key: key})-[:FLOWS|FLOWED*0..]->(dataset) USING INDEX SEEK anchor:Asset(key)
  WHERE all(step IN nodes(path) WHERE EXISTS { (step)-[:HAS]->(column) WHERE column IN everything } OR step IN everything)
  RETURN collect(DISTINCT dataset) AS datasets
}
UNWIND datasets AS dataset
OPTIONAL MATCH (dataset)-[:BUILT_BY]->(job)
// A projection reads its properties in one pass.
WITH everything, dataset, dataset {.key, .labels, .held, .live, .removedColumns, job: job {.key, .labels}} AS own
WITH everything, dataset, own, own.key AS key, own.labels AS labels, own.held AS held,
  CASE WHEN $now THEN own.live ELSE size([time IN dataset.spans WHERE time <= $at]) % 2 = 1 END AS live
// Columns are read only where the properties of their dataset are not enough. Elsewhere these lists are null.
WITH size(everything) AS reached, dataset, own, key, labels, held, live, key IN $origins AS isOrigin,
  dataset IN everything AS isReached,
  CASE WHEN NOT $now OR NOT live OR key IN $origins OR held IS NOT NULL OR own.removedColumns > 0
    THEN [(dataset)-[:HAS]->(column) WHERE column IN everything | column]
  END AS found
WITH reached, dataset, own, key, labels, held, live, isOrigin, isReached, found,
  [column IN found WHERE NOT isOrigin OR NOT (key IN $changed OR column.key IN $changed)] AS hits
WITH reached, dataset, key, labels, held, isReached, found,
  [hit IN hits WHERE size([time IN hit.spans WHERE time <= $at]) % 2 = 1] AS columns,
  live AND (NOT isOrigin OR (NOT key IN $changed AND (isReached OR size(hits) > 0))) AS listed,
  CASE WHEN NOT isOrigin THEN own.job END AS job
WITH reached, listed, dataset:Outlet AS leadsOn,
  CASE WHEN job IS NULL THEN [(source)-[:FLOWS|FLOWED]->(dataset) | source.key] END AS sources,
  collect(key) AS keys, collect(job.key) AS jobs, collect(DISTINCT job.labels) AS ofJobs,
  sum(toInteger(isReached)) + sum(size(found) - size(columns)) AS uncounted,
  collect(DISTINCT labels) + collect(DISTINCT [label IN held WHERE any(column IN columns WHERE label IN column.labels)]) AS lists
CALL (listed, lists, ofJobs) {
  UNWIND CASE WHEN listed THEN lists ELSE [] END + ofJobs AS labels
  UNWIND labels AS label
  RETURN collect(DISTINCT label) AS labels
}
// The driver is slow to read one long row, so a large group comes in parts. The first part has the group's sums.
UNWIND range(0, size(keys) - 1, 200) AS start
RETURN reached, listed, leadsOn, sources, keys[start..start + 200] AS keys, jobs[start..start + 200] AS jobs,
  CASE start WHEN 0 THEN uncounted ELSE 0 END AS uncounted, CASE start WHEN 0 THEN labels ELSE [] END AS labels
