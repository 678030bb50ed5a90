// Picks the datasets and jobs that have a finding which is unresolved or has a steward's verdict.
UNWIND $rows AS key
MATCH (finding:Finding {filed: key}) USING INDEX finding:Finding(filed)
RETURN DISTINCT key
