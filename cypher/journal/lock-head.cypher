// Takes the one write lock, and finds which facts are already in the journal.
MATCH (head:Head {id: 1})
SET head.locked = true
RETURN properties(head) AS head, COLLECT { UNWIND $keys AS key MATCH (:Fact {key: key}) RETURN key } AS known
