// Gives datasets their labels. Many get the same, so they come in groups. Whole numbers are stored far more compactly.
UNWIND $rows AS row
WITH row, row.shown AS shown
WITH row, shown {.*, held: coalesce(row.held, shown.labels), tally: toIntegerList(row.tally)} AS properties
UNWIND row.keys AS key
MATCH (dataset:Asset {key: key})
SET dataset += properties
