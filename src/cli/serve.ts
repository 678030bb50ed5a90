import { once } from 'node:events';
import { createServer } from 'node:net';
import { Command, InvalidArgumentError, Option } from 'commander';
import type { KafkaSettings } from '../../ingestors/connectors/kafka/protocol.js';
import { messageOf, SetupError } from '../base/errors.js';
import { misspeltVariables } from '../base/settings.js';
import { addKafkaOptions, type KafkaOptions, kafkaSettingsOf } from './kafka-settings.js';
import { addSettingOptions, type SettingOptions, settingsOf } from './serve-settings.js';
import { notify, print } from './terminal.js';
import { upgradeProgress } from './upgrade-progress.js';

export interface ServeOptions extends SettingOptions {
  port: number;
  host: string;
  naming?: string;
  kafka?: KafkaSettings;
  /** Awaited after Neo4j has stopped. */
  onStopped?: () => Promise<void>;
}

export interface Serving {
  url: string;
  stop(): Promise<void>;
  isStopping(): boolean;
}

const DEFAULT_PORT = 5000;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be a number from 0 to 65535.');
}

export function addServeOptions(command: Command): Command {
  command
    .option('--port <port>', 'the port to listen on; 0 takes a free one', parsePort, DEFAULT_PORT)
    .option('--host <host>', 'the address to listen on', '127.0.0.1')
    .option(
      '--data-dir <folder>',
      "where the embedded Neo4j and the signing key are kept (default: the user's data folder)",
    )
    .addOption(
      new Option('--naming <file>', 'rules for aliasing and rewriting names, in YAML or JSON').env('HEADWATER_NAMING'),
    );
  return addSettingOptions(command);
}

export function serveCommand(): Command {
  const command = new Command('serve').description('run the server, on an embedded Neo4j unless NEO4J_URI names one');
  // The demo gets no Kafka options, since it would take a real group's messages into a store that is thrown away.
  return addKafkaOptions(addServeOptions(command)).action(async (options: ServeOptions & KafkaOptions) => {
    const { url } = await serve({ ...options, kafka: await kafkaSettingsOf(options) });
    print([
      `Headwater is ready at ${url}`,
      `  See it at        ${url}/`,
      `  Send events to   ${url}/api/v1/lineage   (OPENLINEAGE_URL=${url})`,
      `  Query it at      ${url}/graphql`,
    ]);
  });
}

/** Tries the port before Neo4j starts, so that a taken one is reported at once. */
async function checkAddress({ host, port }: ServeOptions): Promise<void> {
  const probe = createServer();
  try {
    await once(probe.listen(port, host), 'listening');
    await once(probe.close(), 'close');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') {
      throw new SetupError(`Cannot listen on ${host}, port ${port}: ${messageOf(error)}`);
    }
    const culprit = port === DEFAULT_PORT ? ' On macOS, AirPlay Receiver often holds it.' : '';
    throw new SetupError(`Port ${port} is taken.${culprit} Choose another with --port.`);
  }
}

function logForPeople(line: string): void {
  const { msg, err }: { msg?: string; err?: { stack?: string } } = JSON.parse(line);
  notify(...(err?.stack ?? msg ?? line).split('\n'));
}

/** Serves until a signal or `stop()`. */
export async function serve(options: ServeOptions): Promise<Serving> {
  for (const warning of misspeltVariables(process.env)) notify(warning);
  const settings = settingsOf(options);
  await checkAddress(options);
  // The server is imported only here, so that the other commands start quickly.
  const [{ readNamingFile }, { openStore }, { start }, { pino }] = await Promise.all([
    import('../model/identity/naming-file.js'),
    import('../store/neo4j/store.js'),
    import('../api/http/start.js'),
    import('pino'),
  ]);
  const naming = options.naming ? await readNamingFile(options.naming) : undefined;
  const log = pino(
    { base: undefined, timestamp: pino.stdTimeFunctions.isoTime },
    process.stderr.isTTY ? { write: logForPeople } : process.stderr,
  );
  // Neo4j's messages go to the terminal while it starts, and to the log once the server is up.
  let report = notify;
  const store = await openStore({ dataDir: options.dataDir, report: (message) => report(message) });
  const server = await start(store.database, {
    ...settings,
    host: options.host,
    port: options.port,
    naming,
    kafka: options.kafka,
    log,
    warmsUp: true,
    onUpgrade: upgradeProgress((message) => log.info(message)),
  }).catch(async (error: unknown) => {
    await store.close();
    throw store.explain(error);
  });

  report = (message) => log.warn(message);

  let stopping: Promise<void> | undefined;
  const shutDown = async (): Promise<void> => {
    notify('Stopping');
    await server.close();
    await store.close();
    await options.onStopped?.();
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
  const stop = (): Promise<void> => {
    stopping ??= shutDown();
    return stopping;
  };
  const onSignal = (): void => void stop();
  for (const signal of SIGNALS) process.on(signal, onSignal);

  return { url: server.url, stop, isStopping: () => stopping !== undefined };
}
