// The tags or owners in one cell, as people type them.
import { unique } from '../../../src/base/collections.js';
import { InvalidInput } from '../../../src/base/errors.js';
import { tagName } from '../../../src/model/labels/labels.js';
import { SENSITIVE_TAG } from '../sensitive.js';

/** What people type where they have no tag, owner or description to give. */
const PLACEHOLDER =
  /^[([<]?(?:[-–—?.…]+|n[/.]?a|null|nil|none(?: yet)?|nobody|no (?:one|owner|tags?)|t\.?b\.?[acd]|to ?do|unknown|unassigned|vacant|blank|empty|#n\/a|#(?:ref|value|name|null)[!?]|not (?:applicable|assigned|known|set|sure)|to be (?:assigned|confirmed|decided|defined|determined))[.?!]*[)\]>]?$/i;
/** A placeholder with a remark, such as `TBD (ask Ann)`. */
const WITH_REMARK = /^(?:tb[acd]|to ?do|n\/a)(?: [-–—] |: | \()[^;|\n]*$/i;
const JOINERS = /\s*[/\\&+()]\s*|\s+(?:and|or|[-–—])\s+/;
/** The quotes, bullets and brackets around a name, or around a list of names that a program printed. */
const WRAPPING = /^(?:[-*] |\*\*|[\s"'`“‘[])+|(?<!\w\[.*)(?:\*\*|[\s"'`”’\]])+$/g;
/** Matches a handle, an address or a department, which cannot be part of a person's name. */
const NO_PERSON =
  /[@:/_\d]|\b(?:team|group|data|analytics|engineering|platform|finance|marketing|sales|legal|security|privacy|compliance|product|support|operations|ops|risk|hr|it|bi|crm)\b/i;
/** A comma, space or `&` parts two owners for certain only where the first has plainly ended. */
const BETWEEN_OWNERS = /[;|\n]|\s\/\s|(?<=[>"]),|(?<=@[\w.-]{1,200}\.\w{2,24})[\s/&]+(?:and )?(?=[\w.+-]{1,64}@)/;
const BETWEEN_INVERTED = /(?<=, ?[^\s,]{1,40}) (?:&|and) (?=[^\s,]{1,40},)/;
const SUFFIX = /^(?:jr|sr|ii|iii|ph\.?d|md|inc|ltd|llc|gmbh)\.?$/i;

export function isPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text);
}

/** Text that was pasted from a web page or typed on a Mac would otherwise make a twin that looks the same. */
function tidied(name: string): string {
  return name
    .normalize()
    .replace(/[\u200b\u00ad\ufeff]/g, '')
    .replaceAll('\u00a0', ' ')
    .trim();
}

/** Keeps only the sensitive tags in a placeholder's remark, so that `TBD (PII?)` is not read as an empty cell. */
function unlessSensitive(remark: string): string {
  return remark
    .split(/\W+/)
    .filter((word) => SENSITIVE_TAG.test(word))
    .join();
}

function partsOf(text: string, separator: RegExp): string[] {
  const parts = tidied(text).replace(WITH_REMARK, unlessSensitive).split(separator).map(tidied);
  return parts.filter((part) => part !== '' && !isPlaceholder(part));
}

/** `pii/gdpr` and `pii gdpr` are two tags, while `region:eu/west`, `r&d` and `not pii` are one. */
function tagsJoinedIn(name: string): string[] {
  const isKnown = (part: string): boolean => SENSITIVE_TAG.test(part);
  const [joined, words] = [partsOf(name, JOINERS), name.normalize('NFKC').replace(/\.$/, '').split(/\s+/)];
  if (words.every(isKnown)) return words;
  return !name.includes(':') && joined.some(isKnown) ? joined : [name];
}

/** Tags are printed as `#pii #gdpr`, and a possible one as `#pii?`, so they may be typed that way. */
export function tagsIn(cell: string = ''): string[] {
  if (isPlaceholder(cell.trim())) return [];
  const names = partsOf(cell.toLowerCase(), /[,;|\n•，、；]|(?<![^\s,;])#|\s\/|\/\s/).map((name) =>
    name.replace(WRAPPING, '').replace(/\?+$/, ''),
  );
  return unique(names.filter(Boolean).flatMap(tagsJoinedIn).map(tagName));
}

/** The owners in a text whose commas may part them, or part a surname from a first name. */
function ownersAmong(text: string, warn: (message: string) => void): string[] {
  const parts = partsOf(text, /,(?![^(<]*[)>])/);
  const names = parts.filter((part) => !SUFFIX.test(part)).map((part) => part.replace(/\s*[(<].*[)>]$/, ''));
  const mayBePerson = (name: string = ''): boolean => /\p{Lu}/u.test(name) && !NO_PERSON.test(name);
  const isFullName = (name: string = ''): boolean => /^\p{Lu}\S+\s+\p{Lu}[^\s.]/u.test(name);
  const inverted = names.slice(1).filter((given, index) => {
    const pair = [names[index], given];
    const endsInInitial = /\s\p{Lu}\.?$/u.test(names[index] ?? '');
    return !endsInInitial && pair.every(mayBePerson) && !pair.every(isFullName);
  });
  if (names.length === 1 && parts.length > 1) return [parts.join(', ')];
  if (inverted.length === 0 || (names.length === 3 && inverted.length === 2 && parts.length === 3)) return parts;
  if (names.length > 2) {
    throw new InvalidInput(`"${text}" may hold names written surname first. Put semicolons between the owners`);
  }
  warn(`"${text}" is read as one person. If they are two, put a semicolon between them`);
  return [parts.join(', ')];
}

export function ownersIn(cell: string | undefined, warn: (message: string) => void): string[] {
  const parts = partsOf(cell ?? '', BETWEEN_OWNERS).map((text) => text.replace(/^"([^"]+)"$/, '$1'));
  const people = parts.flatMap((text) => (NO_PERSON.test(text) ? text : text.split(BETWEEN_INVERTED)));
  return unique(people.flatMap((text) => ownersAmong(text, warn)));
}
