// Every dataset name that a run of the job, or a child of one, has read or written.
MATCH (run:Run {job: $job}) USING INDEX SEEK run:Run(job) WHERE run.start IS NOT NULL
UNWIND [run] + COLLECT { MATCH (child:Run {parent: run.key}) USING INDEX SEEK child:Run(parent) RETURN child } AS either
UNWIND either.datasets AS key
RETURN DISTINCT key
