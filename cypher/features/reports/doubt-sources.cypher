// The assets that a doubt has ever led from.
MATCH (source)-[:MAY_FEED|MAY_HAVE_FED]->()
RETURN collect(DISTINCT source.key) AS keys
