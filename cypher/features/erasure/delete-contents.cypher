// Deletes contents by digest.
UNWIND $rows AS digest
MATCH (content:Content {digest: digest}) USING INDEX SEEK content:Content(digest)
DELETE content
