// The words of the full-text index. They are cut here, so that Lucene only ever sees letters and digits.
import { unique } from '../../base/collections.js';
import { sha256 } from '../../base/digest.js';
import { memoised } from '../../base/memo.js';
import { type Label, nameOf } from '../labels/labels.js';

const LONGEST_WORD = 60;
/** Ends each indexed word, so a whole word can be sought as a prefix, whose score no other asset changes. */
export const WORD_END = '_';

// Scripts that are written without spaces give a word for each character.
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}])+/gu;
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L})(?=\p{N})/gu;
const PLAIN = /^[a-z_. ]*$/;

/** The words of a text, in lower case and without accents. */
export function wordsOf(text: string): string[] {
  const words = PLAIN.test(text)
    ? text.match(/[a-z]+/g)
    : text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().match(WORD);
  return (words ?? []).map((word) => word.slice(0, LONGEST_WORD).toWellFormed());
}

const termsOf = memoised((text) => {
  const joined = text.includes('_') ? wordsOf(text.replaceAll('_', '')) : [];
  return unique([...wordsOf(text), ...joined, ...(PLAIN.test(text) ? [] : wordsOf(text.replace(HUMP, ' ')))]);
});

function lineOf(words: readonly string[]): string | null {
  return words.length > 0 ? `${words.join(`${WORD_END} `)}${WORD_END}` : null;
}

const lineOfText = memoised((text) => lineOf(termsOf(text)));

/** `userId` and `user_id` can each be found as `id` and as `userid`. */
export function indexedWords(...texts: (string | null | undefined)[]): string | null {
  if (texts.length === 1) return lineOfText(texts[0] ?? '');
  return joinedWords(texts.map((text) => termsOf(text ?? '')));
}

function joinedWords(lists: readonly string[][]): string | null {
  const words = new Set<string>();
  for (const list of lists) for (const word of list) words.add(word);
  return lineOf([...words]);
}

const termsOfLabel = memoised((label) => termsOf(nameOf(label)));

export function labelWords(labels: readonly Label[]): string | null {
  return joinedWords(labels.map(termsOfLabel));
}

/** The indexed term for the last part of a name, which is the same in any letter case. */
export function leafOf(name: string): string {
  const leaf = name.slice(Math.max(name.lastIndexOf('.'), name.lastIndexOf('/')) + 1).toLowerCase();
  return /^[a-z0-9_]{1,60}$/.test(leaf) ? leaf : sha256(leaf).slice(0, 16);
}
