// Goes on from the matched datasets to their live columns.
WITH asset AS dataset
MATCH (dataset)-[:HAS]->(asset) WHERE asset.live
