// The labels that the columns have now.
WITH reached WHERE listed
UNWIND reached.labels AS label
RETURN DISTINCT label
