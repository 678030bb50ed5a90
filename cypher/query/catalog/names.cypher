// The name of each.
RETURN asset.key AS key, asset.namespace AS namespace, asset.name AS name
