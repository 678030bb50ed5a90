// Gives ingest warnings their erased words.
UNWIND $rows AS row
MATCH (warning:Warning {order: row.order})
SET warning += row
