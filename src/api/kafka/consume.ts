import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { KafkaSettings } from '../../../ingestors/connectors/kafka/protocol.js';
import { Subscription } from '../../../ingestors/connectors/kafka/subscription.js';
import type { Headwater } from '../service/headwater.js';
import { KafkaIntake } from './intake.js';
import { KafkaMetrics } from './metrics.js';

/** Starts consuming in the background. Returns at once, whether or not Kafka can be reached. */
export function consume(headwater: Headwater, settings: KafkaSettings, registry: Registry, log: Logger): Subscription {
  if (settings.sasl?.mechanism === 'PLAIN' && !settings.tls) {
    log.warn('SASL PLAIN without TLS sends the Kafka password unencrypted. Set HEADWATER_KAFKA_TLS.');
  }
  return new Subscription(settings, new KafkaIntake(headwater, new KafkaMetrics(registry, settings.topics), log), log);
}
