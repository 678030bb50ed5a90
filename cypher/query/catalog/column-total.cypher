// How many live columns the datasets have.
RETURN sum(asset.columnCount) AS count
