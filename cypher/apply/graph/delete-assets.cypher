// Deletes the nodes of assets that turned out to be other assets, as after a merge.
UNWIND $rows AS key
MATCH (asset:Asset {key: key}) USING INDEX SEEK asset:Asset(key)
DETACH DELETE asset
