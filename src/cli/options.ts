import { Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_URL } from '../client/address.js';
import { Client } from '../client/client.js';
import { tagName } from '../model/labels/labels.js';
import { notify } from './terminal.js';

export interface ConnectionOptions {
  url?: string;
}

export interface OutputOptions {
  json?: boolean;
}

export const TIME_HELP = 'A TIME is an ISO 8601 date or time (UTC unless it has a zone), or an age: 30m, 12h, 7d, 2w.';

const LARGEST_NUMBER = 2 ** 31 - 1;
const MINUTES: Record<string, number> = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/i;

/** A command that talks to a server. */
export function clientCommand(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .option('--url <url>', `the server (default: HEADWATER_URL, else ${DEFAULT_URL})`);
}

export function connect({ url }: ConnectionOptions, key?: string): Client {
  return new Client({
    url: url ?? (process.env.HEADWATER_URL || DEFAULT_URL),
    apiKey: key || process.env.HEADWATER_API_KEY,
    onRetry: (reason, seconds) => notify(`Trying again in ${seconds} s: ${reason}`),
  });
}

export function jsonOption(description = 'print JSON'): Option {
  return new Option('--json', description);
}

export function timeOption(flag: string, description: string): Option {
  return new Option(`${flag} <time>`, description).argParser((text) => parseTime(text));
}

export function reasonOption(): Option {
  return new Option('--reason <text>', 'why, for the audit trail');
}

function numberUpTo(most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) > 0 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most.toLocaleString('en')}.`);
  };
}

export const parseNumber = numberUpTo(LARGEST_NUMBER);

export function numberOption(flag: string, description: string, most: number = LARGEST_NUMBER): Option {
  return new Option(`${flag} <n>`, description).argParser(numberUpTo(most));
}

/** An option that may be given several times. */
export function listOption(flags: string, description: string, parse: (text: string) => string): Option {
  return new Option(flags, `${description} (repeatable)`).argParser((value, earlier: string[] | undefined) => [
    ...(earlier ?? []),
    parse(value),
  ]);
}

/** A repeatable option for values of a GraphQL enum, which are typed as `tag-added`. */
export function enumListOption(flags: string, description: string, values: string[]): Option {
  const choices = values.map((value) => value.toLowerCase().replaceAll('_', '-')).join(', ');
  return new Option(flags, `${description} (repeatable): ${choices}`).argParser(
    (text, earlier: string[] | undefined) => {
      const given = text.toUpperCase().replaceAll('-', '_').split(',');
      if (given.every((value) => values.includes(value))) return [...(earlier ?? []), ...given];
      throw new InvalidArgumentError(`Allowed choices are ${choices}.`);
    },
  );
}

export function parseName(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It must not be blank.');
  return text.trim();
}

export function parseTag(text: string): string {
  return tagName(parseName(text.trim().replace(/^#/, '')));
}

/** The minutes in a duration such as `12h`, or undefined if the text is no duration. */
export function minutesIn(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,4})([mhdw])$/.exec(text) ?? [];
  return amount ? Number(amount) * (MINUTES[unit] ?? 0) : undefined;
}

export function parseTime(text: string, now: number = Date.now(), lengths: 'ago' | 'ahead' = 'ago'): string {
  const minutes = minutesIn(text);
  if (minutes !== undefined) return new Date(now + (lengths === 'ago' ? -minutes : minutes) * 60_000).toISOString();

  const [, date, clock = '00:00', seconds = ':00', zone = 'Z'] = ISO_TIME.exec(text.trim()) ?? [];
  const instant = `${date}T${clock}${seconds}${/\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.slice(-2)}` : 'Z'}`;
  // Date takes 30 February for 2 March.
  const exists = date && !Number.isNaN(Date.parse(instant)) && new Date(date).toISOString().startsWith(date);
  if (!exists) throw new InvalidArgumentError(TIME_HELP);
  return instant;
}

export function environmentOption(description: string = 'only in this environment, such as production'): Option {
  return new Option('--environment <name>', description).argParser(parseName);
}
