// The labels of some of the datasets whose names start alike.
MATCH (dataset:Asset) WHERE dataset.sort STARTS WITH $from AND dataset.live
RETURN dataset.labels AS labels LIMIT toInteger($limit)
