// Untimed. A column's key is its dataset's, a dot, and its name in lower case.
MATCH (dataset:Dataset {namespace: $namespace, name: $dataset})
RETURN dataset.key AS answer
