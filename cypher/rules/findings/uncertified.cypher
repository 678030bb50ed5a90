// Finds the datasets and jobs with a finding about uncertified SQL, which an approval may resolve.
MATCH (finding:Finding) WHERE finding.filed IS NOT NULL AND finding.kind = 'UNCERTIFIED_SQL'
RETURN DISTINCT finding.filed AS key
