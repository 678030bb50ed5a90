// Follows `lock-head`. Lets an optimistic commit go on only if no other server has written since the cache was filled,
// and none of the facts, runs and records that the commit takes to be new is stored.
WITH head
WHERE coalesce(head.token, '') = $token
  AND NOT EXISTS { UNWIND $newFacts AS key MATCH (fact:Fact {key: key}) USING INDEX SEEK fact:Fact(key) }
  AND NOT EXISTS { UNWIND $newRuns AS key MATCH (run:Run {key: key}) USING INDEX SEEK run:Run(key) }
  AND NOT EXISTS { UNWIND $newRecords AS key MATCH (record:Record {key: key}) USING INDEX SEEK record:Record(key) }
