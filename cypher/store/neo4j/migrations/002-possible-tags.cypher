// Format 2 differs only in what is derived from the journal, which the next migration has derived again.
RETURN 2 AS format;
