// The datasets that have a tag themselves or on any column.
MATCH (dataset:Dataset) WHERE $tag IN coalesce(dataset.held, dataset.labels)
RETURN dataset.key AS key
