// Matches findings. A null condition matches all. Followed by `page` or `count`.
MATCH (finding:Finding) WHERE finding.number < $before AND finding.status IN $statuses
  AND ($severities IS NULL OR finding.severity IN $severities)
  AND ($kinds IS NULL OR finding.kind IN $kinds)
  AND ($rule IS NULL OR finding.rule = $rule)
  AND ($namespace IS NULL OR finding.namespace = $namespace)
  AND ($subjects IS NULL OR finding.subject IN $subjects)
