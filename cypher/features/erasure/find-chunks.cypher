// A page of the feed's chunks that may hold one of the texts to erase.
MATCH (chunk:Changes) WHERE chunk.last > $after
WITH chunk ORDER BY chunk.last
WITH chunk, toLower(chunk.json) AS lower
WITH chunk, lower, replace(replace(lower, '\\', ''), '+', ' ') AS bare
WHERE CASE WHEN lower CONTAINS '%' OR lower CONTAINS '\\' THEN lower =~ $encoded ELSE false END
  OR any(text IN $texts WHERE bare CONTAINS toLower(text))
RETURN chunk.first AS first, chunk.last AS last, chunk.recordedAt AS recordedAt, chunk.json AS json
LIMIT toInteger($limit)
