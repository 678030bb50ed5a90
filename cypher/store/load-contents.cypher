// Values by digest.
UNWIND $digests AS digest
MATCH (content:Content {digest: digest})
RETURN digest, content.text AS text
