// Counts the hits of a search, grouped by kind, namespace and labels.
RETURN [kind IN labels(asset) WHERE kind IN ['Dataset', 'Column', 'Job']][0] AS kind,
  coalesce(asset.namespace, [(dataset)-[:HAS]->(asset) | dataset.namespace][0]) AS namespace,
  asset.labels AS labels, count(*) AS count
