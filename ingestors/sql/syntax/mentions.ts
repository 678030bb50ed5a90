// Tells whether SQL that cannot be parsed may name something.

/** The words of a text in lower case, including those inside its strings and quoted names. */
export function wordsIn(text: string): Set<string> {
  // A dollar sign parts words too, since a routine's body may end as in `people$function$`.
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu));
}

/** Whether every word of a name is among `words`. It can give a false positive, but no false negative. */
export function mentions(words: ReadonlySet<string>, name: string): boolean {
  return [...wordsIn(name)].every((word) => words.has(word));
}
