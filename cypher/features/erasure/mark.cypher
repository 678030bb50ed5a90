// Notes on facts which erasure changed them last.
UNWIND $rows AS erasure
UNWIND erasure.facts AS erased
MATCH (fact:Fact {position: erased[0]}) USING INDEX SEEK fact:Fact(position)
SET fact.erasedBy = erasure.position
