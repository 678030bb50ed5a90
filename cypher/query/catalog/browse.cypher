// Groups datasets by the next part of their name. Separators before a part belong to it, as in an absolute path.
WITH asset, substring(asset.name, size($prefix)) AS rest
WITH asset, rest, ltrim(rest, './') AS trimmed
WITH asset, rest, trimmed, split(replace(trimmed, '/', '.'), '.')[0] AS part
WITH asset, CASE WHEN part = '' THEN rest ELSE part END AS name,
  CASE WHEN size(part) < size(rtrim(trimmed, './')) THEN $prefix + left(rest, size(rest) - size(trimmed) + size(part) + 1) END AS prefix
RETURN name, prefix, CASE WHEN prefix IS NULL THEN asset.key END AS key, count(*) AS datasetCount
