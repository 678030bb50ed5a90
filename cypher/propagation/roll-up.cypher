// Gives datasets their labels. Many get the same, so they come in groups. Ids and counts come as texts, which the
// driver sends far faster than lists.
UNWIND $rows AS row
WITH row, row.changed AS changed
WITH row.ids AS ids, changed {.*, tally: toIntegerList(split(row.tally, ','))} AS properties
UNWIND split(ids, ',') AS id
MATCH (dataset) WHERE elementId(dataset) = id
SET dataset += properties
