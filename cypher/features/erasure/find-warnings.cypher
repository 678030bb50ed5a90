// A page of the ingest warnings that may hold one of the texts to erase.
MATCH (warning:Warning) WHERE warning.order > $after
WITH warning ORDER BY warning.order
WITH warning, toLower(warning.subject + warning.message) AS lower
WITH warning, lower, replace(replace(lower, '\\', ''), '+', ' ') AS bare
WHERE CASE WHEN lower CONTAINS '%' OR lower CONTAINS '\\' THEN lower =~ $encoded ELSE false END
  OR any(text IN $texts WHERE bare CONTAINS toLower(text))
RETURN warning.order AS order, warning.message AS message, warning.subject AS subject LIMIT toInteger($limit)
