// What datasets have, and for each label on any of their columns, how many live ones have it.
UNWIND $rows AS key
MATCH (dataset:Asset {key: key})
RETURN key, dataset.labels AS labels, dataset.own AS own, dataset.held AS held, dataset.tally AS tally, COLLECT {
  MATCH (dataset)-[:HAS]->(column)
  UNWIND column.labels AS label
  WITH label, count(CASE WHEN NOT column.removed THEN 1 END) AS columns
  RETURN [label, columns]
} AS onColumns
