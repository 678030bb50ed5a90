// Counts the matched runs.
RETURN count(run) AS count
