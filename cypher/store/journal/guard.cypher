// Follows `lock-head`. Lets a commit go on only if nobody else has written, and what it took to be new is new.
WITH head
WHERE coalesce(head.token, '') = $token
  AND NOT EXISTS { UNWIND $newFacts AS key MATCH (fact:Fact {key: key}) USING INDEX SEEK fact:Fact(key) }
  AND NOT EXISTS { UNWIND $newRuns AS key MATCH (run:Run {key: key}) USING INDEX SEEK run:Run(key) }
  AND NOT EXISTS { UNWIND $newRecords AS key MATCH (record:Record {key: key}) USING INDEX SEEK record:Record(key) }
