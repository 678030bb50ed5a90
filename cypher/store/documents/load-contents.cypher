// Values by digest.
UNWIND $digests AS digest
MATCH (content:Content {digest: digest}) USING INDEX SEEK content:Content(digest)
RETURN digest, content.text AS text
