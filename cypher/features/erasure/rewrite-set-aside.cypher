// Gives set-aside messages their erased words.
UNWIND $rows AS row
MATCH (message:SetAside {key: row.key}) USING INDEX SEEK message:SetAside(key)
SET message += row
