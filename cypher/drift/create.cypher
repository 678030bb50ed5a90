// Records schema changes.
UNWIND $rows AS row
CREATE (drift:Drift)
SET drift = row
