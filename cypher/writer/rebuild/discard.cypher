// Deletes one batch of what a failed import wrote. The head never counted those facts.
MATCH (head:Head {id: 1}) WHERE head.facts = 0
MATCH (imported:Fact|Content|Changes|Warning)
WITH imported LIMIT toInteger($limit)
DELETE imported
RETURN count(*) AS deleted
