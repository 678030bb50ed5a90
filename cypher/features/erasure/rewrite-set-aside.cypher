// Replaces the reason and text of refused Kafka messages after an erasure.
UNWIND $rows AS row
MATCH (message:SetAside {key: row.key}) USING INDEX SEEK message:SetAside(key)
SET message += row
