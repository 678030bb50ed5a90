// A page of the contents that may hold one of the texts to erase.
MATCH (content:Content) WHERE content.digest > $after
WITH content ORDER BY content.digest
WITH content, toLower(content.text) AS lower
WITH content, lower, replace(replace(lower, '\\', ''), '+', ' ') AS bare
// The pattern takes most of the time, and cannot match without a percent sign or a backslash.
WHERE CASE WHEN lower CONTAINS '%' OR lower CONTAINS '\\' THEN lower =~ $encoded ELSE false END
  OR any(text IN $texts WHERE bare CONTAINS toLower(text))
RETURN content.digest AS digest, content.text AS text LIMIT toInteger($limit)
