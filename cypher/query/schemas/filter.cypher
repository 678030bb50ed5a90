// Narrows the matched drift. A null condition matches all. Followed by `page` or `count`.
  AND ($namespace IS NULL OR drift.namespace = $namespace)
  AND ($breaking IS NULL OR drift.breaking = $breaking)
  AND ($kinds IS NULL OR drift.kind IN $kinds)
