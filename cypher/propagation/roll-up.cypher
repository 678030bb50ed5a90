// Gives datasets their labels. Many get the same, so they come in groups.
UNWIND $rows AS row
UNWIND row.keys AS key
MATCH (dataset:Asset {key: key})
SET dataset += row.properties
