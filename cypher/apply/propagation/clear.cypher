// Removes a tag, certain or possible, from every asset that it travelled to, because its definition has changed. A
// dataset keeps its certain tags, since those are rolled up from its columns afterwards.
MATCH (dataset:Dataset)
WHERE any(label IN dataset.labels + coalesce(dataset.held, []) WHERE label IN [$tag, $possible])
  OR EXISTS { (dataset)-[:AMONG]->(anyColumn) WHERE $possible IN anyColumn.labels }
MATCH (dataset)-[:HAS|AMONG*0..1]->(asset)
WITH asset, [label IN asset.labels WHERE label = $possible OR (label = $tag AND asset:Column)] AS taken
WHERE size(taken) > 0
WITH asset, taken, [label IN asset.labels WHERE NOT label IN taken] AS left
SET asset.labels = CASE WHEN size(left) > 0 THEN left ELSE range(1, 0) END,
  asset.formed = [label IN asset.formed WHERE NOT label IN taken],
  asset.suspected = [label IN asset.suspected WHERE NOT label IN taken]
WITH asset, taken
UNWIND taken AS label
RETURN label, collect(asset.key) AS keys
