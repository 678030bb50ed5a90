// Every node but the store's head, which each store has already.
MATCH (node) WHERE NOT node:Head
RETURN id(node) AS id, labels(node) AS labels, properties(node) AS properties
