// Schema changes that later facts have explained otherwise.
UNWIND $rows AS row
MATCH (drift:Drift {dataset: row.dataset}) WHERE drift.index >= row.from
DELETE drift
