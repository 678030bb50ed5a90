// Removes the `Loose` label from contents that another fact still uses.
UNWIND $rows AS digest
MATCH (content:Content {digest: digest}) USING INDEX SEEK content:Content(digest)
REMOVE content:Loose
