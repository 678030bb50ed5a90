// Marks contents that a fact has let go of.
UNWIND $rows AS digest
MATCH (content:Content {digest: digest}) USING INDEX SEEK content:Content(digest)
SET content:Loose
