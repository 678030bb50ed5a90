// Counts the matched findings.
RETURN count(finding) AS count
