// Records on each rewritten fact the position of the erasure that changed it last.
UNWIND $rows AS erasure
UNWIND erasure.facts AS erased
MATCH (fact:Fact {position: erased[0]}) USING INDEX SEEK fact:Fact(position)
SET fact.erasedBy = erasure.position
