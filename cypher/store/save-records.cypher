// Writes documents, new or not.
UNWIND $rows AS row
MERGE (record:Record {key: row.key})
SET record.json = row.json
