// The runs that these runs started.
UNWIND $rows AS parent
MATCH (run:Run {parent: parent}) USING INDEX SEEK run:Run(parent)
RETURN run.key AS key, parent
