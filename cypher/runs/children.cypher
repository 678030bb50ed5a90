// The runs that these runs started.
UNWIND $rows AS parent
MATCH (run:Run {parent: parent})
RETURN run.key AS key, parent
