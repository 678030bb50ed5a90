import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { decodeText } from '../common/text.js';
import { messageOf, SetupError } from '../errors.js';
import { isObject } from '../facts/json.js';
import { type NamingRules, namingRulesSchema } from './naming.js';

/** Reads naming rules from YAML or JSON. An empty file means no rules. */
export async function readNamingFile(path: string): Promise<NamingRules> {
  let document: unknown;
  try {
    document = parse(decodeText(await readFile(path), 'it'));
  } catch (error) {
    throw new SetupError(`Cannot read the naming file ${path}: ${messageOf(error).trim()}`);
  }
  // A key whose entries are all commented out reads as null.
  const given = isObject(document)
    ? Object.fromEntries(Object.entries(document).filter(([, value]) => value !== null))
    : document;
  const { data, error } = namingRulesSchema.safeParse(given ?? {});
  if (data) return data;
  const problems = error.issues.map(({ path: at, message }) => `  ${at.join('.') || 'top level'}: ${message}`);
  throw new SetupError([`The naming file ${path} is not valid.`, ...problems].join('\n'));
}
