// Sets the properties that changed.
UNWIND $rows AS row
MATCH (asset:Asset {key: row.key})
SET asset += row.properties
