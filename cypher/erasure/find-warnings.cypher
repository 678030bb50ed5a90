// The ingest warnings that may hold one of the texts.
MATCH (warning:Warning) WHERE any(text IN $texts WHERE toLower(warning.subject + warning.message) CONTAINS toLower(text))
RETURN warning.order AS order, warning.message AS message, warning.subject AS subject
