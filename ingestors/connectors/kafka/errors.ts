import { MultipleErrors } from '@platformatic/kafka';
import { unique } from '../../../src/base/collections.js';
import { messageOf } from '../../../src/base/errors.js';

/** A broker gives no reason when it closes a connection. */
const CLOSED_HINT = 'If this goes on, check whether the broker wants TLS, a client certificate or SASL.';

function messagesOf(error: unknown): string[] {
  if (error instanceof AggregateError && error.errors.length > 0) return error.errors.flatMap(messagesOf);
  const own = messageOf(error)
    .trim()
    .replace(/(?<![.!])$/, '.');
  return error instanceof Error && error.cause ? [own, ...messagesOf(error.cause)] : [own];
}

/** The library wraps a cause in several errors that only count its attempts. */
export function explain(error: unknown): string {
  const words = unique(messagesOf(error)).join(' ');
  return words.includes('Connection closed') ? `${words} ${CLOSED_HINT}` : words;
}

/** Explains an error that concerns one topic only, so that the others can still be read. Undefined for any other. */
export function topicProblemOf(error: unknown, topic: string): string | undefined {
  if (messageOf(error).startsWith('Unknown topic')) {
    return `Kafka has no topic ${topic}. It will be read once it exists.`;
  }
  const isDenied = error instanceof MultipleErrors && error.findBy('apiId', 'TOPIC_AUTHORIZATION_FAILED');
  return isDenied ? `Kafka denies this user the topic ${topic}. It will be read once an ACL allows that.` : undefined;
}
