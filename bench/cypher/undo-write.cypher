// Untimed. Removes what the bare write set.
MATCH (:Asset {key: $key})(()-[edge:FEEDS WHERE edge.carries % 2 = 1]->())*(reached)
WITH DISTINCT reached
REMOVE reached.benchLabels
RETURN count(*) AS answer
