// Replaces the payloads of facts after an erasure, a pruning or a repair.
UNWIND $rows AS row
MATCH (fact:Fact {position: row.position}) USING INDEX SEEK fact:Fact(position)
SET fact.payload = row.template
