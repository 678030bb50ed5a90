// Replaces the digests of erased contents in stored documents. $successors maps each old digest to the new one.
MATCH (document:Record|Run)
WITH document, [word IN split(document.json, '"') WHERE $successors[word] IS NOT NULL] AS digests WHERE size(digests) > 0
SET document.json = reduce(json = document.json, digest IN digests | replace(json, digest, $successors[digest]))
