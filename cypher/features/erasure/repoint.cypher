// Makes documents refer to the successors of digests.
MATCH (document:Record|Run)
WITH document, [word IN split(document.json, '"') WHERE $successors[word] IS NOT NULL] AS digests WHERE size(digests) > 0
SET document.json = reduce(json = document.json, digest IN digests | replace(json, digest, $successors[digest]))
