// Finds where possible tags start. A column that also has the tag for certain is left out.
MATCH (asset:Declaring) WHERE size(asset.suspected) > 0
UNWIND asset.suspected AS label
WITH asset, label
WHERE ($label IS NULL OR label = $label) AND NOT (asset:Column AND 't' + substring(label, 1) IN asset.labels)
RETURN asset.key AS start, label
