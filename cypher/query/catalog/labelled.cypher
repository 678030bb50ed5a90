// Narrows `asset` by its labels. $present and $absent are prefixes, such as that of any tag.
  AND all(label IN $all WHERE label IN asset.labels)
  AND ($any IS NULL OR any(label IN $any WHERE label IN asset.labels))
  AND ($possible IS NULL OR any(label IN $possible WHERE label IN asset.labels))
  AND none(label IN $none WHERE label IN asset.labels)
  AND all(prefix IN $present WHERE any(label IN asset.labels WHERE label STARTS WITH prefix))
  AND none(prefix IN $absent WHERE any(label IN asset.labels WHERE label STARTS WITH prefix))
