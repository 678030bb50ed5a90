// Deletes contents by digest.
UNWIND $rows AS digest
MATCH (content:Content {digest: digest})
DELETE content
