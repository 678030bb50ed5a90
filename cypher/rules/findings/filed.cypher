// Finds the findings under these names that are unresolved or have a steward's verdict. Only those have `filed`.
UNWIND $keys AS key
MATCH (finding:Finding {filed: key}) USING INDEX finding:Finding(filed)
RETURN key, collect(finding.number) AS numbers
