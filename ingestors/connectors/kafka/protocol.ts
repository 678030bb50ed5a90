// The messages between the server's thread and the worker thread that talks to Kafka.

export const SASL_MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'] as const;

export interface KafkaSettings {
  brokers: { host: string; port: number }[];
  topics: string[];
  group: string;
  /** Where to start in a partition for which the group has no offset. */
  start: 'earliest' | 'latest';
  /** How long the group waits for a member that has gone silent. */
  sessionSeconds: number;
  /** Certificates and the key are PEM text. */
  tls?: { ca?: string; cert?: string; key?: string; passphrase?: string };
  sasl?: { mechanism: (typeof SASL_MECHANISMS)[number]; username: string; password: string };
}

export interface SessionOptions {
  settings: KafkaSettings;
  /** When the server started, in milliseconds. `latest` starts at the first message after this time. */
  startedAt: number;
  /** The last session's id. If that session could not leave the group, a new id would have to wait for it to expire. */
  memberId?: string | null;
}

export interface Partition {
  topic: string;
  partition: number;
}

export interface Position extends Partition {
  /** The next offset to read. */
  offset: bigint;
}

export interface Message extends Partition {
  offset: bigint;
  /** In milliseconds. */
  timestamp: bigint;
  /** Null for a tombstone. */
  value: Uint8Array | null;
}

export interface Lag extends Partition {
  lag: number;
}

export type WorkerEvent =
  | { type: 'messages'; messages: Message[] }
  | { type: 'lag'; lags: Lag[] }
  | { type: 'joined'; partitions: Partition[]; memberId: string | null }
  | { type: 'warning'; text: string }
  | { type: 'failed'; reason: string };

/** `stored` answers `messages`, and lets their offsets be committed. */
export type WorkerCommand = 'stored' | 'stop';

/** A partition's name as Kafka's own tools write it, such as `events-0`. */
export function nameOf({ topic, partition }: Partition): string {
  return `${topic}-${partition}`;
}
