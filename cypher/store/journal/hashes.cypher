// The hashes of the Merkle subtrees that end at some facts.
UNWIND $positions AS position
MATCH (fact:Fact {position: position}) USING INDEX SEEK fact:Fact(position)
RETURN position, fact.hashes AS hashes
