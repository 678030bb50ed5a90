// Follows `create-edges`. The ends that have a label, which may have to cross.
UNWIND assets AS asset
WITH asset WHERE asset.labels <> []
RETURN asset.key AS key
