// The jobs that have ended or were retired.
MATCH (asset:Asset) WHERE $from <= asset.sort < $before AND NOT asset.live
RETURN asset.key AS key
