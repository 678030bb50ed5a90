// Follows `lock-head`. Lets a commit go on only if nobody else has written, and what it took to be new is new.
WITH head
WHERE coalesce(head.token, '') = $token
  AND NOT EXISTS { UNWIND $newFacts AS key MATCH (:Fact {key: key}) }
  AND NOT EXISTS { UNWIND $newRuns AS key MATCH (:Run {key: key}) }
  AND NOT EXISTS { UNWIND $newRecords AS key MATCH (:Record {key: key}) }
