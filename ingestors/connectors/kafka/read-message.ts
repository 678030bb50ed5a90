import { InvalidInput } from '../../../src/base/errors.js';
import { checkValueCount } from '../../../src/base/json.js';
import { LIMITS } from '../../../src/base/limits.js';
import { decodeText } from '../../../src/base/text.js';
import type { Observation } from '../../../src/model/facts/reports.js';
import { withinLimits } from '../../../src/model/facts/size.js';
import type { ReadOptions } from '../../formats/openlineage/facets.js';
import { readEvent } from '../../formats/openlineage/index.js';
import { parseEvents } from '../../formats/openlineage/parse-events.js';

/** JSON.parse quotes the text around a syntax error, which may be a secret. */
const QUOTED_SOURCE = /(?<=is not JSON): (?:Unexpected token )?.*is not valid JSON$/s;

export function textOf(value: Uint8Array): string {
  if (value.length > LIMITS.ingestBodyBytes) {
    throw new InvalidInput(`The message has ${value.length} bytes; the limit is ${LIMITS.ingestBodyBytes}.`);
  }
  return decodeText(Buffer.from(value.buffer, value.byteOffset, value.length), 'The message');
}

function parse(text: string): unknown {
  try {
    checkValueCount(text);
    return parseEvents(text);
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    throw new InvalidInput(error.message.replace(QUOTED_SOURCE, '.').replace(/^The body/, 'The message'));
  }
}

/** Reads a message's value as the HTTP route reads a body. */
export function readMessage(value: Uint8Array, options: ReadOptions): Observation {
  if (value.length === 0) throw new InvalidInput('The message is empty.');
  if (value[0] === 0) {
    throw new InvalidInput("The message starts with a zero byte, as a schema registry's do. Send plain JSON.");
  }
  const event = parse(textOf(value));
  if (Array.isArray(event)) throw new InvalidInput('The message is a list. Send each event as a message of its own.');
  if (typeof event === 'string') throw new InvalidInput('The message is a JSON string. Was the event encoded twice?');
  return withinLimits(readEvent(event, options));
}
