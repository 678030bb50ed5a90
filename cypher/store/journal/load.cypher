// Facts by position.
UNWIND $positions AS position
MATCH (fact:Fact {position: position}) USING INDEX SEEK fact:Fact(position)
RETURN position, fact.envelope AS envelope, fact.payload AS template, fact.hashes AS hashes, fact.erasedBy AS erasedBy
