// Waits for the indexes, since one that is still being filled cannot answer.
CALL db.awaitIndexes(3600)
