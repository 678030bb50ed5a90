// Works out which masked forms of tags start at these columns, and at the columns that they feed through a mask. Each
// of $forms says what a label becomes, and over which edges. Returns the columns whose `formed` changed.
UNWIND $rows AS key
MATCH (start:Asset {key: key}) USING INDEX SEEK start:Asset(key)
UNWIND [start] + [(start)-[edge:FEEDS|RETAINS|MAY_FEED]->(heir) WHERE edge.carries IN $crosses | heir] AS column
WITH column, min(key) AS near
WITH column, near, COLLECT {
  MATCH (source)-[edge:FEEDS|RETAINS|MAY_FEED]->(column) WHERE edge.carries IN $crosses
  UNWIND $forms AS form
  WITH source, edge, form
  WHERE form.from IN source.labels AND type(edge) IN form.types AND edge.carries IN form.crosses
    AND NOT form.to IN coalesce(column.blocked, [])
  RETURN DISTINCT form.to AS label ORDER BY label
} AS formed
WHERE formed <> coalesce(column.formed, [])
SET column.formed = formed, column:Declaring
RETURN column.key AS key, near
