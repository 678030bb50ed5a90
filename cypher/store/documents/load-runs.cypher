// Runs by key.
UNWIND $keys AS key
MATCH (run:Run {key: key}) USING INDEX SEEK run:Run(key)
RETURN key, run.json AS json
