// A page in any other order.
WITH asset.key AS key, asset[$property] AS place
WHERE $after IS NULL OR CASE WHEN $descending THEN place < $after ELSE place > $after END
RETURN key, place
ORDER BY CASE WHEN $descending THEN place END DESC, place LIMIT toInteger($limit)
