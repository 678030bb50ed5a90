// Takes a tag, certain or possible, from every column and dataset that it travelled to, as its rule has changed.
MATCH (dataset:Dataset) WHERE $tag IN coalesce(dataset.held, dataset.labels) OR $possible IN dataset.labels
MATCH (dataset)-[:HAS*0..1]->(asset)
WITH asset, CASE WHEN asset:Dataset THEN $possible ELSE $tag END AS label
WHERE label IN asset.labels
WITH asset, label, [other IN asset.labels WHERE other <> label] AS left
SET asset.labels = CASE WHEN size(left) > 0 THEN left ELSE range(1, 0) END,
  asset.formed = [other IN asset.formed WHERE other <> label]
RETURN label, collect(asset.key) AS keys
