// Finds the runs that wait for the answers to these parse requests, each given by its digest.
UNWIND $rows AS question
MATCH (run:Run {pending: question}) USING INDEX SEEK run:Run(pending)
RETURN run.key AS key, question
