// New datasets and jobs. Their labels are propagation's to set.
UNWIND $rows AS row
CREATE (asset:Asset:$(row.label))
SET asset = row.properties, asset.labels = []
