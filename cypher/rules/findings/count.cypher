// How many there are.
RETURN count(finding) AS count
