// The datasets at the far end of these datasets' blind edges.
UNWIND $rows AS key
MATCH (:Asset {key: key})-[edge:FLOWS]->(neighbour) WHERE edge.blind
RETURN neighbour.key AS neighbour, min(key) AS key
