// The contents that may hold one of the texts.
MATCH (content:Content)
WITH content, toLower(content.text) AS lower WHERE any(text IN $texts WHERE lower CONTAINS toLower(text))
RETURN content.digest AS digest, content.text AS text
