UNWIND $rows AS row
CREATE (node:$($labels))
SET node = row
RETURN collect(id(node)) AS answer
