// Contents that may be the original of an erased one: they begin and end the same, and lack the erasure's mark.
MATCH (content:Content)
WHERE content.text STARTS WITH $start AND content.text ENDS WITH $end AND NOT content.text CONTAINS $mark
RETURN content.text AS text LIMIT toInteger($limit)
