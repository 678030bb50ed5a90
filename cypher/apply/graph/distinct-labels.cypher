// Every label that any of these assets has now.
UNWIND $rows AS key
MATCH (asset:Asset {key: key}) USING INDEX SEEK asset:Asset(key)
UNWIND asset.labels AS label
RETURN DISTINCT label
