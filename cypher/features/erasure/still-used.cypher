// The content digests among the keys of $sought that a range of facts still uses.
MATCH (fact:Fact) WHERE $after < fact.position <= $upTo
UNWIND tail(split(fact.payload, '\u0001')) AS piece
WITH left(piece, toInteger($digestLength)) AS digest WHERE $sought[digest] IS NOT NULL
RETURN DISTINCT digest
