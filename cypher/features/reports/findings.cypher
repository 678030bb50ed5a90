// The findings that were opened or closed in a period, each with when it was caused, opened and closed.
MATCH (finding:Finding) WHERE $since <= finding.times[1] < $until OR $since <= finding.times[2] < $until
RETURN finding.subject AS subject, finding.times AS times
