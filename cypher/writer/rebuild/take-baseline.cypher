// Reads and deletes what `save-baseline` kept.
MATCH (baseline:Baseline)
WITH baseline, baseline.json AS json
DELETE baseline
RETURN json
