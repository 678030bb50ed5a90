// Returns a page of assets by name, which is the order of the index.
RETURN asset.key AS key, asset.sort AS place
ORDER BY asset.sort LIMIT toInteger($limit)
