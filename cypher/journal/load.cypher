// Facts by position.
UNWIND $positions AS position
MATCH (fact:Fact {position: position})
RETURN fact.envelope AS envelope, fact.payload AS template
