// How many there are.
RETURN count(run) AS count
