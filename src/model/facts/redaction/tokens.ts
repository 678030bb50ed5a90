// Finds credentials that their own shape gives away, whatever stands around them.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import { memoised } from '../../../base/memo.js';
import { REDACTED } from '../secret-text.js';

/** These of Secretlint's rules are about whole files or URLs, and not about one word. */
const NOT_FOR_WORDS = /-(?:aws|gcp|basicauth|privatekey|database-connection-string|filter-comments)$/;
/** Secretlint sees only words as long as a token, so its time is bounded by theirs. */
const WORD = /(?<![\w-])[\w.+/=-]{20,2000}/g;

/** Shapes that Secretlint has no rule for. The text of the group, if there is one, is kept. */
const SHAPES = new RegExp(
  [
    String.raw`(\bBearer\s|hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)(?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{12,}`,
    // These names are too common to go by, unless the value has digits and letters of both cases.
    String.raw`(?<=[A-Z]_(?:KEY|PAT)=|[?&](?:key|code)=)(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Z])(?=[\w-]{0,200}[a-z])[\w=-]{12,}`,
    // A JSON Web Token.
    String.raw`(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`,
    // AWS. In a URL, the key's id is part of a name.
    String.raw`(?<!://)\bA[KS]IA[A-Z\d]{16}\b`,
    // Google, Stripe, dbt Cloud and PyPI.
    String.raw`\b(?:AIza[\w-]{35}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{28}|[sr]k_(?:live|test)_[A-Za-z\d]{16,}|dbt[cu]_(?=[\w-]{0,40}[A-Z])[\w-]{40,}|pypi-AgE[\w-]{50,})`,
  ].join('|'),
  'g',
);

const PEM_START = /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;

let found: (readonly number[])[] = [];
// Secretlint's own runner is asynchronous and reads files, so its rules are called as it would call them.
const context = {
  sharedOptions: {},
  createTranslator: () => () => undefined,
  report: ({ range }: { range: readonly number[] }) => found.push(range),
} as unknown as SecretLintRuleContext;
const scanners = rules.filter(({ meta }) => !NOT_FOR_WORDS.test(meta.id)).map((rule) => rule.create(context, {}));

const withoutVendorToken = memoised((word): string => {
  found = [];
  const source = { content: word, filePath: 'text', ext: '' } as SecretLintSourceCode;
  for (const scanner of scanners) void scanner.file?.(source);
  if (found.length === 0) return word;
  const ends = found.flat();
  return word.slice(0, Math.min(...ends)) + REDACTED + word.slice(Math.max(...ends));
});

/** Of a key that was cut short, all that looks like a key is removed. */
function withoutPrivateKeys(text: string): string {
  let [clean, copied] = ['', 0];
  for (const { 0: opening, index } of text.matchAll(PEM_START)) {
    const start = index + opening.length;
    const next = text.indexOf('-----', start);
    const rest = text.slice(start, next < 0 ? undefined : next);
    const isWhole = text.startsWith('-----END', next);
    const body = isWhole ? rest : rest.slice(0, rest.search(/[^\w+/=\s\\]|$/));
    if (start < copied || !(isWhole ? /[A-Za-z\d+/]{4}/ : /[A-Za-z\d+/]{16}/).test(body)) continue;
    clean += text.slice(copied, start) + REDACTED;
    copied = start + body.length;
  }
  return clean + text.slice(copied);
}

export function withoutTokens(text: string): string {
  return withoutPrivateKeys(text)
    .replace(SHAPES, `$1${REDACTED}`)
    .replace(WORD, (word) => (/[A-Z\d]/.test(word) ? withoutVendorToken(word) : word));
}
