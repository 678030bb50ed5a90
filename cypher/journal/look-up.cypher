// Follows `lock-head`. Finds which facts and contents are stored, and reads the documents that a commit is likely to need.
RETURN properties(head) AS head,
  COLLECT { UNWIND $facts AS key MATCH (:Fact {key: key}) RETURN key } AS known,
  COLLECT { UNWIND $contents AS digest MATCH (:Content {digest: digest}) RETURN digest } AS contents,
  COLLECT { UNWIND $runs AS key MATCH (run:Run {key: key}) RETURN [key, run.json] } AS runs,
  COLLECT { UNWIND $records AS key MATCH (record:Record {key: key}) RETURN [key, record.json] } AS records
