// Keeps Kafka messages that could not be taken, each once.
UNWIND $rows AS row
MERGE (message:SetAside {key: row.key})
ON CREATE SET message = row
