// For each key, the edges that held at some time from $since to $at. Lists cost less to send than rows.
WITH key, edge WHERE edge.since <= $at AND edge.until > $since
RETURN key, collect([
  type(edge), startNode(edge).key, endNode(edge).key, edge.since, edge.until, edge.first,
  edge.job, edge.carries, edge.blind, edge.detail
]) AS edges
