// Whether a column's name or type suggests personal data.
import { memoised } from '../../base/memo.js';
import type { ColumnState } from '../graph/state.js';

const PERSON =
  'customer|employee|patient|contact|user|person|member|owner|holder|cardholder|recipient|sender|author|agent|assignee|requester|submitter|manager|buyer|guest|student|candidate|subscriber|billing|shipping|address';
const NUMBER = '(?: ?(?:number|num|no|nr))?';

/**
 * Matched against the last words of a name, since those say what a value is: `billing_email` is an address, and
 * `email_campaign` is not.
 */
const SIGNS = Object.entries({
  'an email address': 'e ?mail(?: ?addr(?:ess)?)?|b?cc',
  'a phone number': `(?:(?:tele|cell ?|mobile ?|home|work)?phone|fax)${NUMBER}|mobile (?:number|num|no)|^mobile|msisdn`,
  "a person's name": `(?:first|last|middle|full|given|family|maiden|nick|sur|fore|${PERSON}) ?name`,
  'a network address': '(?:ip|mac) ?addr(?:ess)?|ip(?:v)?',
  'a postal address':
    '(?:street|home|postal|billing|shipping|mailing)?addr(?:ess)?(?: ?line)?|street|(?:post|postal|zip) ?code|zip',
  'a location': 'lat(?:itude)?|longitude|lng|lon|geo ?location|coordinates',
  'a date of birth': 'dob(?: (?:day|month|year))?|birth ?(?:date|day)|date of birth',
  'an official identifier': `(?:ssn|social security|passport|national (?:id|insurance)|tax ?id|driver ?s? licen[cs]e)${NUMBER}`,
  'a payment detail': `iban|(?:credit |debit )?card (?:number|num|no)|credit card|bank account${NUMBER}|routing number`,
  'a special category of data': 'gender|ethnicity|religion|sexual orientation|diagnosis(?: code)?',
}).map(([sign, words]) => [sign, new RegExp(`(?:^| )(?:${words})(?:e?s)?$`)] as const);

/** Last words that leave the meaning as it is. Salesforce ends each custom field with `c`. */
const NEUTRAL_ENDING =
  /(?: (?:c|raw|text|value|list|clean|cleaned|normali[sz]ed|lower|primary|secondary|old|new|home|work|to|from))+$/;
/** A name with one of these words describes such a value and does not hold one, as `verified_email` does. */
const ABOUT =
  /^(?:is|has|was|can|num|n|total|avg) |(?:^| )(?:hash|hashed|md5|sha|masked|count|cnt|number of|verified|valid|accepts?|allows?|send|requires?|same as|web|url)(?: |$)/;
/** In a table of people, a bare `name` is a person's. Loaders add the last words to a table's name. */
const BARE_NAME = /^(?:display[ _]?)?name$/i;
const OF_PEOPLE =
  /(?:^|[^a-z])(?:customer|employee|patient|contact|user|person|people|member|lead|subscriber|student|candidate|guest|author|address)(?:e?s)?(?:_(?:data|raw|history|snapshot))?$/i;
const NETWORK_TYPES = /^(?:inet|cidr|macaddr8?|ipv[46])$/i;

const signOfName = memoised((name): string => {
  const spaced = name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ').toLowerCase();
  const words = (spaced.match(/\p{L}+/gu) ?? []).join(' ');
  const [sign = ''] = SIGNS.find(([, pattern]) => pattern.test(words.replace(NEUTRAL_ENDING, ''))) ?? [];
  return sign && !ABOUT.test(words) ? sign : '';
});

/** Why a column looks personal, such as `Its name suggests an email address`. */
export function signOfPersonalData(
  { name, shapes }: Pick<ColumnState, 'name' | 'shapes'>,
  table: string,
): string | undefined {
  const [sign, type = ''] = [signOfName(name), shapes.at(-1)?.value.type];
  if (sign) return /^bool/i.test(type) ? undefined : `Its name suggests ${sign}`;
  if (BARE_NAME.test(name) && OF_PEOPLE.test(table)) return "Its name and its table's suggest a person's name";
  return NETWORK_TYPES.test(type) ? 'Its type suggests a network address' : undefined;
}
