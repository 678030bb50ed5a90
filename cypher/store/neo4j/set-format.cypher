// Raises the store's format. It never lowers it, since a newer release may be starting beside this one.
MATCH (head:Head {id: 1}) WHERE coalesce(head.format, 0) < $format
SET head.format = $format
