// Counts the live columns of the matched datasets.
RETURN sum(asset.columnCount) AS count
