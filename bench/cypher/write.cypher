// The bare write: sets a list property on the columns that a tag reaches. An odd `carries` means unmasked values.
MATCH (:Asset {key: $key})(()-[edge:FEEDS WHERE edge.carries % 2 = 1]->())*(reached)
WITH DISTINCT reached
SET reached.benchLabels = [$label]
RETURN count(*) AS answer
