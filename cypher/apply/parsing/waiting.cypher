// The runs that wait for the answers to these questions.
UNWIND $rows AS question
MATCH (run:Run {pending: question}) USING INDEX SEEK run:Run(pending)
RETURN run.key AS key, question
