// Stores facts that have yet to be applied. It takes no lock, so it never waits for the writer.
MERGE (batch:Pending {id: $batch.id})
SET batch = $batch
