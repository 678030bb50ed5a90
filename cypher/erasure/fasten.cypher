// Takes the mark from contents that another fact still has.
UNWIND $rows AS digest
MATCH (content:Content {digest: digest})
REMOVE content:Loose
