// Finds values that are plainly personal: an email address, a card number or an IBAN.
import isCreditCard from 'validator/lib/isCreditCard.js';
import isIban from 'validator/lib/isIBAN.js';
import isLuhnNumber from 'validator/lib/isLuhnNumber.js';
import { REDACTED } from '../secret-text.js';
import { matchAt } from './settings.js';

/** How the name of a setting says that its address is that of somebody responsible, and not of somebody in the data. */
export const CONTACT_WORDS = '(?<![a-z])(?:owner|contact|author|maintainer|steward|actor|notif|alert)';

const LOCAL = String.raw`[\p{L}\p{N}_.%+-]`;
const EMAIL = new RegExp(
  String.raw`(?<!${LOCAL})(?:${LOCAL}{1,3}(?:'|'')(?=\p{L}))?${LOCAL}{1,64}(?<!%)(?:@|%40)(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}(?![\p{L}\p{N}_])`,
  'gu',
);
const OF_A_MACHINE = /^git@|\.gserviceaccount\.com$|\.(?:dfs|blob)\.core\.windows\.net$/;
const URL_USER = /(?<=:\/\/(?:[^\s/@]{0,200}:)?)/y;
/** In a condition of SQL, as an error may quote it, `contact` is a column of the data. */
const CONTACT = new RegExp(
  String.raw`(?<=${CONTACT_WORDS}[\w-]{0,30}["']?(?: ?[:=] ?| )[[ "']{0,3}(?:[\w .]{1,60}<)?)(?<!\b(?:where|and|or|set)\s[\w."(]{1,80} ?= ?')`,
  'iy',
);

/** Not inside a longer number, a fraction or a UUID. */
const CARD =
  /(?<!\w|\w-|\d\.)(?:\d{13,19}|\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}(?:\1\d{3})?|\d{6}\1\d{4,5}))(?!\w|[.-]\d|-\w{4})/g;
const IBAN = /\b[A-Za-z]{2}\d{2}(?:[A-Za-z\d]{11,30}|(?:[ -][A-Za-z\d]{4}){2,7}(?:[ -][A-Za-z\d]{1,3})?)\b/g;

/** One number in ten passes Luhn's check, so it must also begin as an issuer's do. Times and most ids do not. */
export function isCardNumber(text: string): boolean {
  const digits = text.replace(/[ -]/g, '');
  return (
    isCreditCard.default(digits) || (/^(?:[3-6]\d{3}|220[0-4])\d{12}$/.test(digits) && isLuhnNumber.default(digits))
  );
}

/** The pattern may have taken in the short words that follow an IBAN. */
function withoutIban(found: string): string {
  for (let end = found.length; end >= 15; end = found.lastIndexOf(' ', end - 1)) {
    if (isIban.default(found.slice(0, end))) return REDACTED + found.slice(end);
  }
  return found;
}

export function withoutCards(text: string, mark: string = REDACTED): string {
  return text.replace(CARD, (found) => (isCardNumber(found) ? mark : found));
}

/** With `keepsPaths`, an email address that names a folder stays, since lineage may depend on that path. */
export function withoutPersonal(text: string, keepsPaths: boolean = false): string {
  const withoutEmail = (found: string, index: number): string => {
    const isFolder = keepsPaths && text[index - 1] === '/';
    const isAfter = (lead: RegExp): boolean => matchAt(lead, text, index) !== null;
    return isFolder || OF_A_MACHINE.test(found) || isAfter(URL_USER) || isAfter(CONTACT) ? found : REDACTED;
  };
  const rest = /@|%40/.test(text) ? text.replace(EMAIL, withoutEmail) : text;
  return withoutCards(rest.replace(IBAN, withoutIban));
}
