// Deletes some of what is derived from the journal.
MATCH (derived:Asset|Record|Run|Drift|Finding)
WITH derived LIMIT toInteger($limit)
DETACH DELETE derived
RETURN count(*) AS deleted
