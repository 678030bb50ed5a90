// Deletes one batch of the nodes that are derived from the journal.
MATCH (derived:Asset|Record|Run|Drift|Finding)
WITH derived LIMIT toInteger($limit)
DETACH DELETE derived
RETURN count(*) AS deleted
