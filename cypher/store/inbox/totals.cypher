// How much each actor has pending.
MATCH (batch:Pending)
RETURN batch.actor AS actor, sum(batch.facts) AS facts, sum(batch.bytes) AS bytes,
  min(batch.storedAt) AS oldest, max(batch.storedAt) AS newest
