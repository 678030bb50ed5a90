// The open transactions of Headwater's writers. `pageHits` stands still while one does nothing.
SHOW TRANSACTIONS YIELD transactionId, metaData, status, currentQuery, pageHits, resourceInformation, activeLockCount
WHERE metaData.headwater IS NOT NULL
RETURN transactionId AS id, metaData.headwater AS tag, pageHits,
  status = 'Running' AND coalesce(currentQuery, '') = '' AS isIdle,
  resourceInformation.lockMode IS NOT NULL AS isBlocked, activeLockCount > 0 AS hasLocks
