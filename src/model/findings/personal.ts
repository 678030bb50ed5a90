// Whether a column's name or type suggests personal data.
import { memoised } from '../../base/memo.js';
import type { ColumnState } from '../graph/state.js';

/** Matched against the words of a name, joined by spaces. */
const SIGNS = Object.entries({
  'an email address': 'e ?mail(?: ?addr(?:ess)?)?',
  'a phone number': '(?:tele|cell ?|mobile ?)?phone(?: ?(?:number|num|no))?|mobile (?:number|num|no)|msisdn',
  "a person's name": '(?:first|last|middle|full|given|family|maiden|sur|customer|employee|patient|contact) ?name',
  'a postal address': '(?:street|home|postal|billing|shipping|mailing) ?address|address line|(?:post|postal|zip) ?code',
  'a date of birth': 'dob|birth ?(?:date|day)|date of birth',
  'an official identifier': `ssn|social security|passport|national (?:id|insurance)|tax ?id|driver ?s? licen[cs]e`,
  'a payment detail': 'iban|(?:credit |debit )?card (?:number|num|no)|credit card|bank account',
  'a network address': '(?:ip|mac) ?addr(?:ess)?|(?:client|remote|user|source) ip',
  'a special category of data': 'gender|ethnicity|religion|sexual orientation|diagnosis',
}).map(([sign, words]) => [sign, new RegExp(`(?:^| )(?:${words})(?:e?s)?(?: |$)`)] as const);

/** A name with one of these words describes such a value and does not hold one, as `email_verified` does. */
const ABOUT =
  /^(?:is|has|num|n|total) |(?:^| )(?:hash|hashed|md5|sha|masked|count|cnt|flag|type|status|verified|valid|domain|opt|consent|template|campaign|subject|sent|opens|rate|at)(?: |$)|(?<!tax|national|passport) id$/;
const NETWORK_TYPES = /^(?:inet|cidr|macaddr8?|ipv[46])$/i;

const signOfName = memoised((name): string => {
  const spaced = name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ').toLowerCase();
  const words = (spaced.match(/\p{L}+/gu) ?? []).join(' ');
  const [sign = ''] = SIGNS.find(([, pattern]) => pattern.test(words)) ?? [];
  return sign && !ABOUT.test(words) ? sign : '';
});

/** Why a column looks personal, such as `Its name suggests an email address`. */
export function signOfPersonalData({ name, shapes }: Pick<ColumnState, 'name' | 'shapes'>): string | undefined {
  const [sign, type = ''] = [signOfName(name), shapes.at(-1)?.value.type];
  if (sign) return /^bool/i.test(type) ? undefined : `Its name suggests ${sign}`;
  return NETWORK_TYPES.test(type) ? 'Its type suggests a network address' : undefined;
}
