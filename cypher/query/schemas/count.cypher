// How many there are.
RETURN count(drift) AS count
