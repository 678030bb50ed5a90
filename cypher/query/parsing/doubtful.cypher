// The newest run with SQL of each job, if its parse has gaps or disagrees with the producer.
UNWIND $rows AS job
CALL (job) {
  MATCH (run:Run) USING INDEX SEEK run:Run(job, sqlAt) WHERE run.job = job AND run.sqlAt > ''
  RETURN run ORDER BY run.job DESC, run.sqlAt DESC LIMIT 1
}
WITH run WHERE run.doubtful
RETURN run.key AS key ORDER BY run.sqlAt DESC
