// Reads the ingest warnings of a range of facts, each fact's in the order that they arose.
MATCH (warning:Warning) WHERE $from <= warning.order < $before
RETURN warning.fact AS fact, warning.message AS message ORDER BY warning.order DESC
