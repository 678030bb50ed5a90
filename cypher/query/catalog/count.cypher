// How many there are.
RETURN count(asset) AS count
