// Takes the mark from contents that another fact still has.
UNWIND $rows AS digest
MATCH (content:Content {digest: digest}) USING INDEX SEEK content:Content(digest)
REMOVE content:Loose
