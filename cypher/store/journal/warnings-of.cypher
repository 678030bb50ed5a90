// The ingest warnings of a stretch of facts, in the order that they arose.
MATCH (warning:Warning) WHERE $from <= warning.order < $before
RETURN warning.fact AS fact, warning.message AS message ORDER BY warning.order DESC
