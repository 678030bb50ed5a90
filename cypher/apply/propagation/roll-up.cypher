// Writes the labels of groups of datasets, each label given as an index into $labels. Lists come as texts, which the
// driver sends far faster.
UNWIND $rows AS row
WITH row, coalesce(row[4], {}) AS more, toIntegerList(split(row[1], ',')) AS tally
WITH row[0] AS ids, CASE WHEN row[2] IS NULL THEN more {.*, tally: tally} ELSE more {
  .*, tally: tally, labelWords: row[3],
  labels: CASE row[2] WHEN '' THEN range(1, 0) ELSE [place IN split(row[2], ',') | $labels[toInteger(place)]] END
} END AS properties
UNWIND split(ids, ',') AS id
MATCH (dataset) WHERE elementId(dataset) = id
SET dataset += properties
