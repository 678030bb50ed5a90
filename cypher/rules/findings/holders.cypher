// Those of these datasets and jobs that have a finding that stands or has a verdict.
UNWIND $rows AS key
MATCH (finding:Finding {filed: key}) USING INDEX finding:Finding(filed)
RETURN DISTINCT key
