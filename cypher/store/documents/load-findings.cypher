// Findings by their numbers, as text.
UNWIND $keys AS key
MATCH (finding:Finding {key: key}) USING INDEX SEEK finding:Finding(key)
RETURN key, finding.json AS json
