// Takes the one write lock.
MATCH (head:Head {id: 1})
SET head.locked = true
