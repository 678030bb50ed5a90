import { Neo4jError } from 'neo4j-driver';
import { messageOf, SetupError, Unavailable } from '../../base/errors.js';
import { scrubText } from '../../model/facts/secrets.js';
import { type Connection, Database } from './database.js';
import { defaultDataDir, startEmbeddedNeo4j } from './embedded/index.js';

export interface Store {
  database: Database;
  /** Turns a failure to open the store into advice. */
  explain(error: unknown): unknown;
  close(): Promise<void>;
}

const SCHEME = /^(?:bolt|neo4j)(?:\+ssc|\+s)?:\/\//;

function adviceFor(error: unknown, { username, password, database }: Connection): string {
  const fault = error instanceof Unavailable ? (error.cause ?? error) : error;
  switch (fault instanceof Neo4jError && fault.code) {
    case 'Neo.ClientError.Security.Unauthorized':
      return password
        ? `it refused the user ${username} with this password. Check NEO4J_USERNAME and NEO4J_PASSWORD.`
        : 'it needs a password. Set NEO4J_PASSWORD, and NEO4J_USERNAME unless the user is neo4j.';
    case 'Neo.ClientError.Database.DatabaseNotFound':
      return `it has no database named ${database}. Check NEO4J_DATABASE.`;
    case 'ServiceUnavailable':
      // The driver puts a paragraph of general advice before the cause.
      return `${messageOf(fault).replace(/^.*Caused by: /s, '')}\nCheck that it is running, and the host, port and scheme in NEO4J_URI (+s means TLS).`;
    default:
      return `${messageOf(fault)}\nCheck NEO4J_URI, NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.`;
  }
}

function external(uri: string): Store {
  if (!SCHEME.test(uri)) {
    throw new SetupError(
      'NEO4J_URI must start with bolt:// or neo4j://, as in bolt://localhost:7687. For TLS, add +s.',
    );
  }
  const { NEO4J_USERNAME, NEO4J_PASSWORD, NEO4J_DATABASE } = process.env;
  const connection: Connection = {
    uri,
    username: NEO4J_USERNAME || 'neo4j',
    password: NEO4J_PASSWORD ?? '',
    database: NEO4J_DATABASE || 'neo4j',
  };
  const refusal = (error: unknown): SetupError =>
    new SetupError(`Cannot use the Neo4j at ${scrubText(uri)}: ${adviceFor(error, connection)}`);
  try {
    const database = new Database(connection);
    return {
      database,
      explain: (error) => (error instanceof Neo4jError || error instanceof Unavailable ? refusal(error) : error),
      close: () => database.close(),
    };
  } catch (error) {
    throw refusal(error);
  }
}

/** The Neo4j that NEO4J_URI names, or else an embedded one. */
export async function openStore(options: { dataDir?: string; report: (message: string) => void }): Promise<Store> {
  const { dataDir, report } = options;
  if (process.env.NEO4J_URI) {
    if (dataDir !== undefined) report('NEO4J_URI is set, so --data-dir holds only the signing key.');
    return external(process.env.NEO4J_URI.trim());
  }
  const embedded = await startEmbeddedNeo4j({ dataDir: dataDir ?? defaultDataDir(), report });
  const database = new Database(embedded.connection);
  database.onPanic = () => embedded.restart();
  return {
    database,
    explain: (error) => error,
    async close() {
      await database.close();
      await embedded.stop();
    },
  };
}
