// Reads the head without the lock. A commit becomes visible piece by piece, so its changes count only when all show.
MATCH (head:Head {id: 1})
WITH properties(head) AS head
CALL (head) {
  MATCH (chunk:Changes) WHERE head.settled < chunk.last <= head.changes
  RETURN sum(chunk.last - chunk.first + 1) AS visible
}
RETURN head {.*, changes: CASE visible WHEN head.changes - head.settled THEN head.changes ELSE head.settled END} AS head
