// Gives facts their erased payloads.
UNWIND $rows AS row
MATCH (fact:Fact {position: row.position}) USING INDEX SEEK fact:Fact(position)
SET fact.payload = row.template
