MATCH (from)-[relationship]->(to)
RETURN id(from) AS from, id(to) AS to, type(relationship) AS type, properties(relationship) AS properties
