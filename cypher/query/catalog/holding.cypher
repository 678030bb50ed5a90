// Narrows datasets to those whose columns may pass `labelled`.
  AND all(label IN $all WHERE label IN coalesce(asset.held, asset.labels))
  AND ($any IS NULL OR any(label IN $any WHERE label IN coalesce(asset.held, asset.labels)))
  AND ($possible IS NULL OR any(label IN $possible WHERE label IN coalesce(asset.held, [])))
