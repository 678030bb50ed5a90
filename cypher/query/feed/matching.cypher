// Matches the chunks that overlap a range of the feed and may hold a matching change. A null filter matches all.
MATCH (chunk:Changes) WHERE chunk.last > $after AND chunk.last < $upTo + $chunkSize AND chunk.first <= $upTo
  AND ($kinds IS NULL OR any(kind IN chunk.kinds WHERE kind IN $kinds))
  AND ($namespace IS NULL OR $namespace IN chunk.namespaces OR $address IN chunk.namespaces)
  AND ($subjects IS NULL OR any(subject IN chunk.subjects WHERE subject IN $subjects))
  AND ($tags IS NULL OR any(tag IN chunk.tags WHERE tag IN $tags))
  AND ($actor IS NULL OR $actor IN chunk.actors)
  AND ($since IS NULL OR chunk.recordedAt >= $since)
  AND ($until IS NULL OR chunk.recordedAt <= $until)
