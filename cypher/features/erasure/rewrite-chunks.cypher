// Replaces chunks of the feed after text was erased from them.
UNWIND $rows AS properties
MATCH (chunk:Changes {last: properties.last}) USING INDEX SEEK chunk:Changes(last)
SET chunk = properties
