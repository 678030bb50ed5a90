// Commands by the time of their commits.
UNWIND $times AS time
MATCH (fact:Fact {commandedAt: time})
RETURN time, fact.position AS position
