// Assets by key, with the labels that they have now.
UNWIND $keys AS key
MATCH (asset:Asset {key: key}) USING INDEX SEEK asset:Asset(key)
RETURN key, asset.detail AS detail, asset.labels AS labels
