// Returns the name of each matched asset.
RETURN asset.key AS key, asset.namespace AS namespace, asset.name AS name
