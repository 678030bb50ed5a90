// The datasets that it touches. One that holds only starts has no depth.
WITH left(reached.key, toInteger($keyLength)) AS key, min(CASE WHEN depth > 0 THEN depth END) AS depth,
  min(depth) AS nearest, count(CASE WHEN listed THEN 1 END) AS columns
RETURN key, depth, nearest, columns
