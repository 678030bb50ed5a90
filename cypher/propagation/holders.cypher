// The datasets that have a tag themselves or on any column.
MATCH (dataset:Dataset) WHERE $tag IN dataset.held
RETURN dataset.key AS key
