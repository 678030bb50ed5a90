// Narrows the matched runs. A null condition matches all. Followed by `page` or `count`.
  AND run.listed
  AND ($jobs IS NULL OR run.job IN $jobs)
  AND ($parent IS NULL OR run.parent = $parent)
  AND ($namespace IS NULL OR run.namespace = $namespace)
  AND ($states IS NULL OR run.state IN $states)
  AND ($datasets IS NULL OR any(dataset IN run.datasets WHERE dataset IN $datasets))
  AND NOT ($batchOnly AND run.streaming IS NOT NULL)
