// Follows `create-edges`. Returns the ends that have a label, which may have to cross the new edges.
UNWIND assets AS asset
WITH asset WHERE asset.labels <> []
RETURN asset.key AS key
