// Contents that may belong to no fact any more.
MATCH (content:Content:Loose)
RETURN content.digest AS digest LIMIT toInteger($limit)
