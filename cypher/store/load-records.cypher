// Documents by key.
UNWIND $keys AS key
MATCH (record:Record {key: key})
RETURN key, record.json AS json
