// Takes secrets and plainly personal values out of JSON, on its way into the journal. A second pass changes nothing.

import { isObject, type JsonObject } from '../../../base/json.js';
import { LIMITS } from '../../../base/limits.js';
import { memoised } from '../../../base/memo.js';
import { canonical } from '../content.js';
import { REDACTED, scrubText } from '../secret-text.js';
import { blank, isSecret, KEYED_BY_COLUMN, mapObject, namesCredential } from '../secrets.js';
import { SQL_KEYS } from '../sql-literals.js';
import { CONTACT_WORDS, isCardNumber } from './personal.js';
import {
  CREDENTIAL_NAME,
  isMechanism,
  isOrdinaryWord,
  isPlaceholder,
  LOGIN_NAME,
  looksLikeSecret,
  withoutProgramPasswords,
} from './settings.js';
import { redactPlain, type TextKind } from './text.js';

/** A name identifies something, so only the narrow rules of `scrubText` apply to it. */
type Kind = TextKind | 'names';

interface JsonPlace {
  /** The key that the value stands under. */
  key: string;
  kind: Kind;
  dialect?: string;
  depth: number;
}

const NAME_KEY = /^(?:name|namespace|field|column|key|type|runId|eventTime|takenAt|prefix|_?producer|_?schemaURL)$/;
const NAMES_KEY = /^(?:ownership|owners|tags|symlinks)$/;
const SQL_KEY = /sql$|^(?:statements?|queries|query_?text|ddl|expression|condition|predicate|filter|where)$/i;
/** By the key of a list: the member of its items that is SQL. */
const SQL_MEMBERS = new Map([
  ['transformations', 'description'],
  ['routines', 'definition'],
]);
const VALUES_KEY =
  /param|argv|arguments|(?<!default_?)args$|^(?:conf|vars|values|actual|expected|logs?|stderr|cause|templates_dict)$|variables|bindings|literal|command|cmd|error|exception|failure|stack_?trace|traceback|message/i;
const CONTACT_KEY = new RegExp(`${CONTACT_WORDS}|_by$`, 'i');
const CREDENTIAL_KEY = new RegExp(`(?:${CREDENTIAL_NAME})$`, 'i');
const LOGIN_KEY = new RegExp(`${LOGIN_NAME}$`, 'i');
const LIST_OF_NAMES_KEY = /col(?:umn)?s|fields|names|keys|tables|tasks|ids$|select|partition|by$/i;
const LABEL_KEY = /^(?:(?:parameter|option|property|header|config)_?)?(?:name|key)$|^(?:k|_1|option|property|header)$/i;
const VALUE_KEY = /^(?:(?:parameter|option|property|header|config|string|default)_?)?val(?:ue)?$|^(?:v|_2)$/i;

/** What a key says of its value. */
const traitsOf = memoised((key) => ({
  isName: NAME_KEY.test(key),
  holdsNames: NAMES_KEY.test(key),
  isSql: SQL_KEYS.test(key) || SQL_KEY.test(key),
  holdsValues: VALUES_KEY.test(key),
  isContact: CONTACT_KEY.test(key),
  isCredential: CREDENTIAL_KEY.test(key.slice(-300)),
  isLogin: LOGIN_KEY.test(key),
  listsNames: LIST_OF_NAMES_KEY.test(key),
  isLabel: LABEL_KEY.test(key),
  isValue: VALUE_KEY.test(key),
}));

function textKindOf(member: unknown, key: string, parent: JsonPlace): Kind {
  const { isName, holdsNames, isSql, holdsValues, isContact } = traitsOf(key);
  const isText = typeof member === 'string';
  if (parent.kind === 'values' && isContact) return 'text';
  if (parent.kind === 'names' || (holdsNames && parent.kind !== 'values')) return 'names';
  // A data source's name is often its whole connection string.
  if (isName && isText && parent.kind !== 'values' && parent.key !== 'dataSource') return 'names';
  if ((isSql || SQL_MEMBERS.get(parent.key) === key) && !isObject(member)) return 'sql';
  if (holdsValues && !isContact) return 'values';
  return parent.kind === 'sql' ? 'text' : parent.kind;
}

/** The object or list that a text spells, unless it nests too deeply to walk. */
function structureIn(text: string): unknown {
  if (!/^\s{0,80}[[{]/.test(text)) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return depthWithin(value, LIMITS.jsonDepth) ? value : undefined;
  } catch {
    return undefined;
  }
}

function depthWithin(value: unknown, most: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return most > 0 && Object.values(value).every((member) => depthWithin(member, most - 1));
}

function fromText(sent: string, kind: TextKind, dialect?: string, depth: number = 0): string {
  const text = sent.toWellFormed();
  const value = depth < LIMITS.jsonDepth ? structureIn(text) : undefined;
  if (value === undefined) return redactPlain(text, kind, dialect);
  const clean = redactValue(value, { key: '', kind: kind === 'sql' ? 'values' : kind, dialect, depth });
  if (clean === value || canonical(clean) === canonical(value)) return text;
  // The text keeps its layout if the rules for plain text give the same JSON.
  const respelled = redactPlain(text, kind, dialect);
  return canonical(structureIn(respelled) ?? null) === canonical(clean) ? respelled : JSON.stringify(clean);
}

const REMEMBERED = {
  text: memoised((text) => fromText(text, 'text')),
  values: memoised((text) => fromText(text, 'values')),
  sql: memoised((text) => fromText(text, 'sql')),
  names: scrubText,
};

/** The text without its secrets. */
export function redactText(text: string, kind: TextKind = 'text'): string {
  return REMEMBERED[kind](text);
}

function blankUnlessOrdinary(value: unknown): unknown {
  return typeof value === 'string' && !isPlaceholder(value) && !isOrdinaryWord(value) ? REDACTED : value;
}

/** Under a key such as `auth`: a credential itself, a user and a password, or settings with a `key`. */
function fromLogin(value: unknown): unknown {
  if (typeof value === 'string') return isMechanism(value) ? value : blankUnlessOrdinary(value);
  if (isObject(value) && typeof value.key === 'string') return { ...value, key: fromLogin(value.key) };
  return Array.isArray(value) && value.length === 2 && typeof value[1] === 'string'
    ? [value[0], fromLogin(value[1])]
    : value;
}

/** Redacts a list of names and values in turn. It may also be a list of columns, so a value must look secret. */
function fromAlternating(items: unknown[]): unknown[] {
  if (items.length % 2 === 1) return items;
  return items.map((item, index) => {
    const name = items[index - 1];
    const isNamed = index % 2 === 1 && typeof name === 'string' && name.length < 200 && traitsOf(name).isCredential;
    return isNamed && typeof item === 'string' && looksLikeSecret(item) ? blankUnlessOrdinary(item) : item;
  });
}

/** A list of arguments, or of pairs of a name and a value, in which one item says what the next is. */
function fromNeighbours(items: unknown[], key: string): unknown[] {
  const isPair = (item: unknown): item is [string, unknown] =>
    Array.isArray(item) && item.length === 2 && typeof item[0] === 'string';
  if (items.every(isPair)) {
    return items.map((pair) => {
      const value = traitsOf(pair[0]).isCredential ? blankUnlessOrdinary(pair[1]) : pair[1];
      return value === pair[1] ? pair : [pair[0], value];
    });
  }
  const isFlag = (item: unknown): item is string => typeof item === 'string' && /^--?[a-z]/i.test(item);
  if (!items.some(isFlag)) return traitsOf(key).listsNames ? items : fromAlternating(items);
  const flagged = items.map((item, index) => {
    const flag = items[index - 1];
    if (!isFlag(flag) || /^--(?:no|ask)-|=/.test(flag) || !traitsOf(flag).isCredential || isFlag(item)) return item;
    return typeof item === 'number' ? REDACTED : blankUnlessOrdinary(item);
  });
  // The rules for a command line take this character for a space, and no argument is likely to contain it.
  const gap = '\u2029';
  if (!flagged.every((item) => typeof item === 'string' && !item.includes(gap))) return flagged;
  const words = withoutProgramPasswords(flagged.join(gap)).split(gap);
  return words.length === flagged.length ? words : flagged;
}

function fromObject(object: JsonObject, place: JsonPlace): JsonObject {
  const { key: under, depth } = place;
  const dialect = typeof object.dialect === 'string' ? object.dialect : place.dialect;
  const here = dialect === place.dialect ? place : { ...place, dialect };
  const labels = (): string[] =>
    Object.entries(object).flatMap(([key, label]) =>
      traitsOf(key).isLabel && typeof label === 'string' ? [label] : [],
    );
  return mapObject(object, (member, key) => {
    if (KEYED_BY_COLUMN.has(under) && isObject(member)) {
      return redactValue(member, { ...here, key: '', depth: depth + 1 });
    }
    // A tag called `secret` classifies data, and is none itself.
    if (!traitsOf(key).isValue || under === 'tags') return fromMember(member, key, here);
    if (key === 'value' && namesCredential(object)) return blank(member);
    const traits = labels().map(traitsOf);
    if (traits.some(({ isCredential }) => isCredential)) return fromMember(blankUnlessOrdinary(member), key, here);
    if (here.kind === 'values' && traits.some(({ isContact }) => isContact)) {
      return fromMember(member, key, { ...here, kind: 'text' });
    }
    const isLiteral = typeof object.class === 'string' && object.class.endsWith('.Literal');
    return fromMember(member, key, isLiteral ? { ...here, kind: 'values' } : here);
  });
}

function fromMember(member: unknown, key: string, parent: JsonPlace): unknown {
  if (isSecret(key, member)) return blank(member);
  const kind = textKindOf(member, key, parent);
  const { isCredential, isLogin } = traitsOf(key);
  const isKept = kind === 'names' || !(isCredential || isLogin);
  const value = isKept ? member : isCredential ? blankUnlessOrdinary(member) : fromLogin(member);
  return redactValue(value, { key, kind, dialect: parent.dialect, depth: parent.depth + 1 });
}

/** Copies only the parts of the value that change. */
function redactValue(value: unknown, place: JsonPlace): unknown {
  const { kind, dialect, depth } = place;
  if (typeof value === 'string') {
    const isUsual = kind === 'names' || (dialect === undefined && value.length < 300);
    return isUsual ? REMEMBERED[kind](value) : fromText(value, kind, dialect, depth + 1);
  }
  if (typeof value === 'number') {
    return kind === 'values' && value > 1e12 && isCardNumber(String(value)) ? REDACTED : value;
  }
  if (!Array.isArray(value)) return isObject(value) ? fromObject(value, place) : value;
  const items = (kind === 'names' ? value : fromNeighbours(value, place.key)).map((item) => redactValue(item, place));
  return items.every((item, index) => item === value[index]) ? value : items;
}

const TOP: JsonPlace = { key: '', kind: 'text', depth: 0 };

/** Redacts an event or a snapshot, or a part of one. */
export function redact(value: unknown, kind: TextKind = 'text'): unknown {
  return redactValue(value, { ...TOP, kind });
}

/** Redacts a facet, or another member of an event. */
export function redactMember(value: unknown, key: string): unknown {
  return fromMember(value, key, TOP);
}
