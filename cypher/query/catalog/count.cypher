// Counts the matched assets.
RETURN count(asset) AS count
