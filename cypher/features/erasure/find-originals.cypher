// Some contents that begin and end as a rewritten one does, and lack its mark.
MATCH (content:Content)
WHERE content.text STARTS WITH $start AND content.text ENDS WITH $end AND NOT content.text CONTAINS $mark
RETURN content.text AS text LIMIT toInteger($limit)
