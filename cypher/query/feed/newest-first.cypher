// Follows `matching`. Returns the chunks, newest first.
WITH chunk ORDER BY chunk.last DESC LIMIT toInteger($limit)
RETURN chunk.first AS first, chunk.last AS last, chunk.recordedAt AS recordedAt, chunk.json AS json
