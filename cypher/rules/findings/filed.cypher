// The findings under these names that stand or have a verdict.
UNWIND $keys AS key
MATCH (finding:Finding {filed: key}) USING INDEX finding:Finding(filed)
RETURN key, collect(finding.number) AS numbers
