// Follows `guard`. Returns no row if the guard failed.
RETURN true AS held
