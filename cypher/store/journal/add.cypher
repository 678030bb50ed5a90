// Adds facts, their warnings and the changes that they caused.
FOREACH (row IN $facts |
  CREATE (:Fact {position: row[0], key: row[1], envelope: row[2], payload: row[3], hashes: row[4], commandedAt: row[5]})
)
FOREACH (properties IN $warnings | CREATE (warning:Warning) SET warning = properties)
FOREACH (properties IN $chunks | CREATE (chunk:Changes) SET chunk = properties)
