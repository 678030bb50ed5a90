// The contents that pruning may have left unused.
MATCH (content:Content:Loose)
RETURN content.digest AS digest LIMIT toInteger($limit)
