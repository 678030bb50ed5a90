// The first command of the commit at each time. What the server found follows it.
UNWIND $times AS time
MATCH (fact:Fact {commandedAt: time}) USING INDEX SEEK fact:Fact(commandedAt)
RETURN time, min(fact.position) AS position
