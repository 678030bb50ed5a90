import { Neo4jError } from 'neo4j-driver';

const TRANSIENT_CODES = new Set([
  // Neo4j ended the transaction, as it does when it stops or an operator asks.
  'Neo.ClientError.Transaction.Terminated',
  'Neo.ClientError.Transaction.LockClientStopped',
  // Neo4j takes no writes for now. The driver retries these errors only when it routes.
  'Neo.ClientError.Cluster.NotALeader',
  'Neo.ClientError.General.ForbiddenOnReadOnlyDatabase',
]);

/** A full pool has no code, and a connection that is lost while it logs in counts as a fault of the protocol. */
const TRANSIENT_MESSAGES =
  /^(?:Connection (?:acquisition timed out|was closed by server|lost)|Failed to connect to server)/;

/** Whether the same request may succeed later. That is true of more faults than the driver tries again by itself. */
export function isTransient(error: unknown): boolean {
  if (!(error instanceof Neo4jError)) return false;
  return error.retryable || TRANSIENT_CODES.has(error.code) || TRANSIENT_MESSAGES.test(error.message);
}

export function isOutOfMemory(error: unknown): boolean {
  return error instanceof Neo4jError && /OutOfMemoryError$|TransactionMemoryLimit$/.test(error.code);
}
