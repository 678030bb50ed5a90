// The facts that may hold one of the texts to erase, or that use a content whose digest is a key of $parts.
MATCH (fact:Fact)
WITH fact, toLower(fact.payload) AS lower
WITH fact, lower, replace(replace(lower, '\\', ''), '+', ' ') AS bare
// The pattern takes most of the time, and cannot match without a percent sign or a backslash.
WHERE CASE WHEN lower CONTAINS '%' OR lower CONTAINS '\\' THEN lower =~ $encoded ELSE false END
  OR any(text IN $texts WHERE bare CONTAINS toLower(text))
  OR any(piece IN split(fact.payload, '\u0001') WHERE $parts[left(piece, toInteger($digestLength))] IS NOT NULL)
RETURN fact.position AS position ORDER BY position
