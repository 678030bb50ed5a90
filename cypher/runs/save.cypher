// Writes runs, with the properties that they are listed by.
UNWIND $rows AS row
MERGE (run:Run {key: row.key})
SET run += row.properties, run.json = row.json
