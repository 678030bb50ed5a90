// The facts of some batches, oldest first.
MATCH (batch:Pending) WHERE batch.id IN $ids
RETURN batch.gzip AS gzip
ORDER BY batch.storedAt
