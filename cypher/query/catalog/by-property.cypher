// Returns a page of assets in any order that the index does not give.
WITH asset.key AS key, asset[$property] AS place
WHERE $after IS NULL OR CASE WHEN $descending THEN place < $after ELSE place > $after END
RETURN key, place
ORDER BY CASE WHEN $descending THEN place END DESC, place LIMIT toInteger($limit)
