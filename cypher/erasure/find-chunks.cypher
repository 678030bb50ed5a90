// The chunks of the feed that may hold one of the texts.
MATCH (chunk:Changes)
WITH chunk, toLower(chunk.json) AS lower WHERE any(text IN $texts WHERE lower CONTAINS toLower(text))
RETURN chunk.first AS first, chunk.last AS last, chunk.recordedAt AS recordedAt, chunk.json AS json
