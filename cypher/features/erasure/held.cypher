// The keys of $sought that some facts have among their parts.
MATCH (fact:Fact) WHERE $after < fact.position <= $upTo
UNWIND tail(split(fact.payload, '\u0001')) AS piece
WITH left(piece, toInteger($digestLength)) AS digest WHERE $sought[digest] IS NOT NULL
RETURN DISTINCT digest
