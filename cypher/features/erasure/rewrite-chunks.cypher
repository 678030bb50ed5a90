// Gives chunks of the feed their erased entries.
UNWIND $rows AS properties
MATCH (chunk:Changes {last: properties.last}) USING INDEX SEEK chunk:Changes(last)
SET chunk = properties
