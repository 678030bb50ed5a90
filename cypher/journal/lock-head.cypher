// Takes the one write lock. In the same round trip it finds which facts are already in the journal, and reads the
// documents that the commit is likely to need.
MATCH (head:Head {id: 1})
SET head.locked = true
RETURN properties(head) AS head,
  COLLECT { UNWIND $facts AS key MATCH (:Fact {key: key}) RETURN key } AS known,
  COLLECT { UNWIND $runs AS key MATCH (run:Run {key: key}) RETURN [key, run.json] } AS runs,
  COLLECT { UNWIND $records AS key MATCH (record:Record {key: key}) RETURN [key, record.json] } AS records
