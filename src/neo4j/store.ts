import { Neo4jError } from 'neo4j-driver';
import { messageOf, SetupError, Unavailable } from '../errors.js';
import { scrubText } from '../facts/secrets.js';
import { Database } from './database.js';
import { defaultDataDir, startEmbeddedNeo4j } from './embedded/index.js';

export interface Store {
  database: Database;
  /** Resolves if a Neo4j that Headwater started ends by itself. */
  lost: Promise<void>;
  /** Turns a failure to open it into advice. */
  explain(error: unknown): unknown;
  close(): Promise<void>;
}

function external(uri: string): Store {
  const { NEO4J_USERNAME, NEO4J_PASSWORD, NEO4J_DATABASE } = process.env;
  const refusal = (error: unknown): SetupError =>
    new SetupError(
      `Cannot use the Neo4j at ${scrubText(uri)}: ${messageOf(error)}\nCheck NEO4J_URI, NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.`,
    );
  try {
    const database = new Database({
      uri,
      username: NEO4J_USERNAME || 'neo4j',
      password: NEO4J_PASSWORD ?? '',
      database: NEO4J_DATABASE || 'neo4j',
    });
    return {
      database,
      lost: new Promise(() => undefined),
      explain: (error) => (error instanceof Neo4jError || error instanceof Unavailable ? refusal(error) : error),
      close: () => database.close(),
    };
  } catch (error) {
    throw refusal(error);
  }
}

/** The Neo4j that NEO4J_URI names, or else an embedded one. */
export async function openStore({
  dataDir,
  report,
}: {
  dataDir?: string;
  report: (message: string) => void;
}): Promise<Store> {
  if (process.env.NEO4J_URI) {
    if (dataDir !== undefined) report('NEO4J_URI is set, so --data-dir is not used.');
    return external(process.env.NEO4J_URI);
  }
  const embedded = await startEmbeddedNeo4j({ dataDir: dataDir ?? defaultDataDir(), report });
  const database = new Database(embedded.connection);
  return {
    database,
    lost: embedded.exited,
    explain: (error) => error,
    async close() {
      await database.close();
      await embedded.stop();
    },
  };
}
