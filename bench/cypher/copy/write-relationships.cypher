// The ends are found by id, which is quicker than any index.
UNWIND $rows AS row
MATCH (from) WHERE id(from) = toInteger(row[0])
MATCH (to) WHERE id(to) = toInteger(row[1])
CREATE (from)-[relationship:$($type)]->(to)
SET relationship = row[2]
RETURN count(*) AS answer
