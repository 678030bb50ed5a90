// The datasets and jobs that an approval may clear.
MATCH (finding:Finding) WHERE finding.filed IS NOT NULL AND finding.kind = 'UNCERTIFIED_SQL'
RETURN DISTINCT finding.filed AS key
