// The contents that refer to a digest which is a key of $successors.
MATCH (content:Content) WHERE any(word IN split(content.text, '"') WHERE $successors[word] IS NOT NULL)
RETURN content.digest AS digest, content.text AS text
