// Follows `create-edges`. The ends that have a label, which may have to cross.
UNWIND assets AS asset
WITH asset WHERE asset.labels <> [] OR (asset:Dataset AND asset.held IS NOT NULL)
RETURN asset.key AS key
