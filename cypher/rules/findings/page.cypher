// Returns a page of the matched findings, newest first.
RETURN finding.number AS number
ORDER BY finding.number DESC LIMIT toInteger($limit)
