// A condition that is null lets all through. Followed by `page` or `count`.
  AND ($namespace IS NULL OR drift.namespace = $namespace)
  AND ($breaking IS NULL OR drift.breaking = $breaking)
  AND ($kinds IS NULL OR drift.kind IN $kinds)
