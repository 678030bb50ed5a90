// The datasets and columns whose history may have a declaration, going by a piece of its JSON.
MATCH (asset:Declaring) WHERE NOT asset:Job AND asset.detail CONTAINS $json
RETURN asset.detail AS detail, asset.labels AS labels
