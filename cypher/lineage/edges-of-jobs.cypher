// The dataset edges that jobs assert. Followed by `edge-rows`.
UNWIND $keys AS key
CALL (key) {
  MATCH ()-[edge:FLOWS {job: key}]->() RETURN edge
  UNION ALL
  MATCH ()-[edge:FLOWED {job: key}]->() WHERE $withEnded RETURN edge
}
