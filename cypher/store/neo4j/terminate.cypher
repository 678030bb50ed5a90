// Rolls transactions back, which frees their locks.
TERMINATE TRANSACTIONS $ids
