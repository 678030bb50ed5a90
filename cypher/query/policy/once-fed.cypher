// Finds the datasets into which a column edge has ended.
MATCH (dataset:Dataset)-[:HAS]->(:Column)<-[:FED]-()
RETURN DISTINCT dataset.key AS key
