// Removes batches whose facts are all in the journal, or set aside.
MATCH (batch:Pending) WHERE batch.id IN $ids
DELETE batch
