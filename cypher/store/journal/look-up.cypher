// Follows `lock-head`. Finds which facts and contents are stored, and reads the documents that a commit is likely to need.
RETURN properties(head) AS head,
  COLLECT { UNWIND $facts AS key MATCH (fact:Fact {key: key}) USING INDEX SEEK fact:Fact(key) RETURN key } AS known,
  COLLECT { UNWIND $contents AS digest MATCH (content:Content {digest: digest}) USING INDEX SEEK content:Content(digest) RETURN digest } AS contents,
  COLLECT { UNWIND $runs AS key MATCH (run:Run {key: key}) USING INDEX SEEK run:Run(key) RETURN [key, run.json] } AS runs,
  COLLECT { UNWIND $records AS key MATCH (record:Record {key: key}) USING INDEX SEEK record:Record(key) RETURN [key, record.json] } AS records
