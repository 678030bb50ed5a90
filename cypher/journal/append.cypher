// Moves the head, and adds facts, their warnings and the changes that they caused.
MATCH (head:Head {id: 1})
SET head += $head
FOREACH (properties IN $facts | CREATE (fact:Fact) SET fact = properties)
FOREACH (properties IN $warnings | CREATE (warning:Warning) SET warning = properties)
FOREACH (properties IN $chunks | CREATE (chunk:Changes) SET chunk = properties)
