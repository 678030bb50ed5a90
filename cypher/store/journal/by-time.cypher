// Finds the first command of the commit at each time. The findings that the server recorded follow it in the journal.
UNWIND $times AS time
MATCH (fact:Fact {commandedAt: time}) USING INDEX SEEK fact:Fact(commandedAt)
RETURN time, min(fact.position) AS position
