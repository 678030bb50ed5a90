// Reads from the store, so that it fails if the database did not open.
MATCH (n)
RETURN count(n) AS nodes
