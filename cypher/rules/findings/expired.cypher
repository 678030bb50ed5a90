// The findings whose waivers have run out.
MATCH (finding:Finding) WHERE finding.waivedUntil <= $now
RETURN finding.number AS number
