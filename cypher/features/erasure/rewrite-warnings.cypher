// Gives ingest warnings their erased words.
UNWIND $rows AS row
MATCH (warning:Warning {order: row.order}) USING INDEX SEEK warning:Warning(order)
SET warning += row
