// Follows `matching`. Returns the chunks, oldest first.
WITH chunk ORDER BY chunk.last LIMIT toInteger($limit)
RETURN chunk.first AS first, chunk.last AS last, chunk.recordedAt AS recordedAt, chunk.json AS json
