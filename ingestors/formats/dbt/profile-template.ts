// Renders the little Jinja that profiles use, such as `{{ env_var('NAME', 'default') | as_number }}`.
import { InvalidInput } from '../../../src/base/errors.js';

export type Environment = Record<string, string | undefined>;

const QUOTED = `'[^']*'|"[^"]*"`;
const LITERAL = String.raw`${QUOTED}|\d+`;
const ENV_VAR = String.raw`env_var\(\s*(${QUOTED})\s*(?:,\s*(?:default\s*=\s*)?(${LITERAL})\s*)?\)`;
const EXPRESSION = new RegExp(String.raw`\{\{-?\s*(?:${ENV_VAR}|(${LITERAL}))((?:\s*\|\s*\w+)*)\s*-?\}\}`, 'g');
const JINJA = /\{[{%#]/;

const same = (text: string): string => text;
const FILTERS = new Map<string, (text: string) => string>([
  ...['as_number', 'as_text', 'as_native', 'as_bool', 'int', 'string'].map((name) => [name, same] as const),
  ['lower', (text) => text.toLowerCase()],
  ['upper', (text) => text.toUpperCase()],
  ['trim', (text) => text.trim()],
]);

function unquote(literal: string | undefined): string | undefined {
  return literal?.replace(/^(['"])(.*)\1$/s, '$2');
}

/** `what` names the setting in an error, which never quotes its value. */
export function render(template: string, environment: Environment, what: string): string {
  const beyond = new InvalidInput(`${what} uses Jinja other than env_var and simple filters.`);
  if (JINJA.test(template.replace(EXPRESSION, ''))) throw beyond;
  return template.replace(EXPRESSION, (_, variable?: string, fallback?: string, literal?: string, filters?: string) => {
    const name = unquote(variable);
    const value = name === undefined ? unquote(literal) : (environment[name] ?? unquote(fallback));
    if (value === undefined) throw new InvalidInput(`${what} needs the environment variable ${name}.`);
    return (filters?.match(/\w+/g) ?? []).reduce((text: string, filterName) => {
      const filter = FILTERS.get(filterName);
      if (!filter) throw beyond;
      return filter(text);
    }, value);
  });
}
