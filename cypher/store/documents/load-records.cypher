// Documents by key.
UNWIND $keys AS key
MATCH (record:Record {key: key}) USING INDEX SEEK record:Record(key)
RETURN key, record.json AS json
