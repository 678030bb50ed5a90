// Events and snapshots by the start of their digests.
UNWIND $starts AS start
MATCH (fact:Fact) USING INDEX fact:Fact(key) WHERE fact.key STARTS WITH start
RETURN start, fact.position AS position
