// Sets the keys that chunks are found by.
UNWIND $rows AS row
MATCH (chunk:Changes {last: row.last}) USING INDEX SEEK chunk:Changes(last)
SET chunk.subjects = row.subjects
