// Writes a step's documents. A content that is already stored is left alone.
FOREACH (row IN $contents | MERGE (content:Content {digest: row[0]}) ON CREATE SET content.text = row[1])
FOREACH (row IN $records | MERGE (record:Record {key: row[0]}) SET record.json = row[1])
FOREACH (row IN $runs | MERGE (run:Run {key: row[0]}) SET run += row[2], run.json = row[1])
FOREACH (row IN $findings | MERGE (finding:Finding {key: row[0]}) SET finding += row[2], finding.json = row[1])
