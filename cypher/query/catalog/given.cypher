// Matches assets by key.
MATCH (asset:Asset) WHERE asset.key IN $keys
