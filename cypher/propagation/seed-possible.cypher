// A dataset's possible tags start from what is held across its blind edges. Labels are 't:TAG' and 'p:TAG'.
UNWIND $rows AS key
MATCH (dataset:Asset {key: key})
SET dataset.declared = COLLECT {
  MATCH (source)-[edge:FLOWS]->(dataset) WHERE edge.blind
  UNWIND coalesce(source.held, source.labels) AS label
  WITH label WHERE label STARTS WITH 't:' AND NOT label IN $notDownstream
  RETURN 'p' + substring(label, 1) AS possible
  UNION
  WITH dataset WHERE size($upstream) > 0
  MATCH (dataset)-[edge:FLOWS]->(target) WHERE edge.blind
  UNWIND coalesce(target.held, target.labels) AS label
  WITH label WHERE label IN $upstream
  RETURN 'p' + substring(label, 1) AS possible
}
