// A value that is already stored is left alone.
UNWIND $rows AS row
MERGE (content:Content {digest: row.digest})
ON CREATE SET content.text = row.text
