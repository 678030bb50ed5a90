// Labels the contents that pruning has taken out of a fact as `Loose`, so that unused ones can be deleted later.
UNWIND $rows AS digest
MATCH (content:Content {digest: digest}) USING INDEX SEEK content:Content(digest)
SET content:Loose
