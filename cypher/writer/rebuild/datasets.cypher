// Returns the next page of datasets, by name.
MATCH (dataset:Asset) WHERE dataset.sort > $after AND dataset.sort < 'e'
RETURN dataset.key AS key, dataset.sort AS sort
ORDER BY sort LIMIT toInteger($limit)
