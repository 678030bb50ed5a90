// Finds the datasets and columns that may ever have had a declaration, by searching the JSON of their history.
MATCH (asset:Declaring) WHERE NOT asset:Job AND asset.detail CONTAINS $json
RETURN asset.detail AS detail, asset.labels AS labels
