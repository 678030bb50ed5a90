// Follows `guard`. No row means that it failed.
RETURN true AS held
