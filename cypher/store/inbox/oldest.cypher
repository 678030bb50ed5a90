// The oldest batches that were stored before a time, without their facts.
MATCH (batch:Pending) WHERE batch.storedAt < $before AND NOT batch.id IN $except
RETURN batch.id AS id, batch.bytes AS bytes
ORDER BY batch.storedAt LIMIT toInteger($limit)
