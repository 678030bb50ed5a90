// Replaces the message and subject of ingest warnings after an erasure.
UNWIND $rows AS row
MATCH (warning:Warning {order: row.order}) USING INDEX SEEK warning:Warning(order)
SET warning += row
