// Counts the matched schema changes.
RETURN count(drift) AS count
