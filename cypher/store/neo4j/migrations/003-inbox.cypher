// The inbox, for facts that are stored and have yet to be applied.
CREATE CONSTRAINT pending_id IF NOT EXISTS FOR (batch:Pending) REQUIRE batch.id IS UNIQUE;

// Format 3 derives more from the same journal, so the graph is derived again. Nothing is read from it meanwhile.
MATCH (head:Head {id: 1}) WHERE head.facts > 0 AND coalesce(head.format, 0) < 3
SET head.outdated = true, head.rebuild = coalesce(head.rebuild, '{"phase":"baseline","done":0}');
