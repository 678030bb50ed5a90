// A page of ingest warnings, newest first.
MATCH (warning:Warning) WHERE warning.order < $before
RETURN warning.order AS order, warning.message AS message, warning.subject AS subject, warning.fact AS fact
ORDER BY order DESC LIMIT toInteger($limit)
