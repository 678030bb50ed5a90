// Replaces the keys of names by which chunks of the feed are found.
UNWIND $rows AS row
MATCH (chunk:Changes {last: row.last}) USING INDEX SEEK chunk:Changes(last)
SET chunk.subjects = row.subjects
