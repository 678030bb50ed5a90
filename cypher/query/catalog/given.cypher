// Starts from given assets.
MATCH (asset:Asset) WHERE asset.key IN $keys
