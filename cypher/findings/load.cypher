// Findings by their numbers, as text.
UNWIND $keys AS key
MATCH (finding:Finding {key: key})
RETURN key, finding.json AS json
