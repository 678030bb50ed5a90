// The bare walk: counts the columns that a change to one column reaches.
MATCH (:Asset {key: $key})-[:FEEDS*1..]->(reached)
RETURN count(DISTINCT reached) AS answer
