// How many ingest warnings there are.
MATCH (warning:Warning)
RETURN count(warning) AS count
