// The datasets that a column edge led into and no longer does.
MATCH (dataset:Dataset)-[:HAS]->(:Column)<-[:FED]-()
RETURN DISTINCT dataset.key AS key
