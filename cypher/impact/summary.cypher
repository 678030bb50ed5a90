// One entry for each dataset that it touches. Reading a property of every column would cost more than the walk, so
// columns are read only where their dataset cannot speak for them.
WITH left(reached.key, toInteger($keyLength)) AS key, min(depth) AS nearest,
  min(CASE WHEN depth > 0 THEN depth END) AS depth, collect(CASE WHEN depth > 0 THEN reached END) AS hits
MATCH (dataset:Asset {key: key})
WITH key, nearest, depth, dataset, size([time IN dataset.spans WHERE time <= $at]) % 2 = 1 AS live, hits
WITH key, nearest, depth, dataset, live, CASE
  WHEN $now AND live AND dataset.removedColumns = 0 THEN [hit IN hits WHERE hit <> dataset]
  ELSE [hit IN hits WHERE hit <> dataset AND size([time IN hit.spans WHERE time <= $at]) % 2 = 1]
END AS columns
RETURN collect([key, nearest, depth, live, size(columns), dataset.labels,
  // Labels of its columns that it does not show itself.
  [label IN dataset.held WHERE NOT label IN dataset.labels AND any(column IN columns WHERE label IN column.labels)],
  // Whether anything but column edges leads on.
  EXISTS { (dataset)-[edge:FLOWS|FLOWED|READ_BY|WAS_READ_BY]->(next) WHERE edge.blind OR next:Job }
]) AS datasets
