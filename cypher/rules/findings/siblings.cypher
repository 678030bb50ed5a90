// Reads the labels of a sample of the live datasets whose names have a prefix.
MATCH (dataset:Asset) WHERE dataset.sort STARTS WITH $from AND dataset.live
RETURN dataset.labels AS labels LIMIT toInteger($limit)
