// Works out which masked forms start at these columns, and at those that they feed through a mask. $forms pairs a tag
// with what it becomes. Returns the columns where that has changed.
UNWIND $rows AS key
MATCH (start:Asset {key: key})
UNWIND [start] + [(start)-[edge:FEEDS]->(heir) WHERE edge.carries IN $crosses | heir] AS column
WITH column, min(key) AS near
WITH column, near, COLLECT {
  MATCH (source)-[edge:FEEDS]->(column) WHERE edge.carries IN $crosses
  UNWIND $forms AS form
  WITH source, form WHERE form[0] IN source.labels AND NOT form[1] IN coalesce(column.blocked, [])
  RETURN DISTINCT form[1] AS label ORDER BY label
} AS formed
WHERE formed <> coalesce(column.formed, [])
SET column.formed = formed, column:Declaring
RETURN column.key AS key, near
