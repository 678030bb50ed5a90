// Matches findings. A null condition matches all. Followed by `page` or `count`.
MATCH (finding:Finding) WHERE finding.number < $before AND finding.status IN $statuses
  AND ($severities IS NULL OR finding.severity IN $severities)
  AND ($kinds IS NULL OR finding.kind IN $kinds)
  AND ($rule IS NULL OR finding.rule = $rule)
  AND ($namespace IS NULL OR finding.namespace = $namespace)
  AND ($subjects IS NULL OR finding.subject IN $subjects)
  // This only narrows: it drops a finding if neither its dataset or job, nor any column of that, has the label.
  AND ($label IS NULL OR NOT EXISTS {
    MATCH (holder:Asset {key: finding.subject}) USING INDEX SEEK holder:Asset(key)
    WHERE holder.live AND NOT $label IN holder.labels + coalesce(holder.held, [])
  })
