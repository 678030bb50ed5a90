// Follows `guard` and `store/save`. Adds facts, their warnings and the changes that they caused, and moves the head.
FOREACH (row IN $facts | CREATE (:Fact {position: row[0], key: row[1], envelope: row[2], payload: row[3]}))
FOREACH (properties IN $warnings | CREATE (warning:Warning) SET warning = properties)
FOREACH (properties IN $chunks | CREATE (chunk:Changes) SET chunk = properties)
SET head += $head
