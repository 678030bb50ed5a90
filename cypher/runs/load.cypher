// Runs by key.
UNWIND $keys AS key
MATCH (run:Run {key: key})
RETURN key, run.json AS json
