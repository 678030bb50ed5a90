// The hashes of the Merkle subtrees that end at some facts.
UNWIND $positions AS position
MATCH (fact:Fact {position: position})
RETURN position, fact.hashes AS hashes
