// The dataset edges that jobs assert. Followed by `edge-rows`.
UNWIND $keys AS key
CALL (key) {
  MATCH ()-[edge:FLOWS {job: key}]->() USING INDEX SEEK edge:FLOWS(job) RETURN edge
  UNION ALL
  MATCH ()-[edge:FLOWED {job: key}]->() USING INDEX SEEK edge:FLOWED(job) WHERE $withEnded RETURN edge
}
