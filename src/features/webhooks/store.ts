// Webhooks are kept beside the journal and not in it, since their URLs and secrets are credentials.

import { LIMITS } from '../../base/limits.js';
import type { Micros } from '../../base/time.js';
import type { ChangeFilter } from '../../query/feed/audit.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import { type Attempt, TIMEOUT_MILLISECONDS } from './send.js';

export interface WebhookSettings {
  url: string;
  secret: string;
  format: 'CLOUDEVENTS' | 'SLACK';
  filter: ChangeFilter;
  createdAt: Micros;
  createdBy: string;
}

export interface DeliveryState {
  /** The last change that was delivered, or skipped by the filter. */
  cursor: number;
  /** How many attempts have failed since the last delivery. */
  failures: number;
  /** The receiver answered 410 Gone, so nothing is sent until a replay. */
  stopped: boolean;
}

export interface Webhook extends DeliveryState {
  name: string;
  settings: WebhookSettings;
  /** Part of each message's id. A replay changes it, so that the receiver does not drop messages as repeats. */
  round: string;
  /** By Neo4j's clock, in milliseconds: when the next attempt is due, when the lease ends, and the current time. */
  dueAt: number;
  heldUntil: number;
  now: number;
}

type Row = { webhook: Omit<Webhook, 'settings'> & { json: string } };

const LIST = statement<Row>('features/webhooks/list');
const CLAIM = statement<Row>('features/webhooks/lock', 'features/webhooks/claim');
const RENEW = statement<{ held: true }>('features/webhooks/lock', 'features/webhooks/renew');
const RELEASE = statement('features/webhooks/lock', 'features/webhooks/release');
const LOG = statement('features/webhooks/lock', 'features/webhooks/log');
const DELIVERIES = statement<{ json: string }>('features/webhooks/deliveries');

const LEASE_MILLISECONDS = 2 * TIMEOUT_MILLISECONDS;

function webhookOf({ webhook: { json, ...state } }: Row): Webhook {
  return { ...state, settings: JSON.parse(json) as WebhookSettings };
}

export async function listWebhooks(cypher: Cypher, name: string | null = null): Promise<Webhook[]> {
  return (await cypher.run(LIST, { name })).map(webhookOf);
}

export async function claim(cypher: Cypher, name: string, holder: string): Promise<Webhook | undefined> {
  return (await cypher.run(CLAIM, { name, holder, lease: LEASE_MILLISECONDS })).map(webhookOf)[0];
}

export async function renew(cypher: Cypher, name: string, holder: string): Promise<boolean> {
  return (await cypher.run(RENEW, { name, holder, lease: LEASE_MILLISECONDS })).length > 0;
}

export async function release(
  cypher: Cypher,
  { name, round }: Webhook,
  holder: string,
  properties: Partial<DeliveryState>,
  wait: number,
): Promise<void> {
  await cypher.run(RELEASE, { name, round, holder, properties, wait });
}

export async function logAttempt(cypher: Cypher, name: string, attempt: Attempt): Promise<void> {
  await cypher.run(LOG, { name, json: JSON.stringify(attempt), kept: LIMITS.loggedAttempts });
}

export async function attemptsOf(cypher: Cypher, name: string): Promise<Attempt[]> {
  return (await cypher.run(DELIVERIES, { name })).map(({ json }) => JSON.parse(json) as Attempt);
}
