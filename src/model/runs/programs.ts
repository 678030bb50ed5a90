// Shells and notebooks run under a default name, which therefore does not tell one program from another.
import { memoised } from '../../base/memo.js';

/** The default names of applications, as a job's name begins, without letter case and punctuation. */
const DEFAULT_APPLICATION =
  /^(?:databricksshell|(?:py)?sparkshell|sparkr|sparklyr|sparksql(?:\d*|localhost)|sparkconnectserver|thriftjdbcodbcserver|zeppelin|livysession\d*|unknown|flinkstreamingjob)$/;
/** Spark's listener puts the workspace's address in place of `databricks_shell`. */
const WORKSPACE =
  /^(?:adb[-_]\d+[._]\d+[._]azuredatabricks|dbc[-_][\da-f]{8}[-_][\da-f]{4}|\d+[._]\d+[._]gcp[._]databricks)/;
/** Flink names a statement after its sink, whose name is local to the job. */
const FLINK_STATEMENT = /^insert-into_default_catalog\./;

export const isDefaultName = memoised((job) => {
  const application = (job.split('.', 1)[0] as string).toLowerCase().replace(/[^a-z\d]/g, '');
  return DEFAULT_APPLICATION.test(application) || WORKSPACE.test(job) || FLINK_STATEMENT.test(job);
});
