// Gives datasets their labels. Many get the same, so they come in groups. Counts come as one text, which the driver
// sends far faster than a list.
UNWIND $rows AS row
WITH row, row.changed AS changed
WITH row.ids AS ids, changed {.*, tally: toIntegerList(split(row.tally, ','))} AS properties
UNWIND ids AS id
MATCH (dataset) WHERE elementId(dataset) = id
SET dataset += properties
