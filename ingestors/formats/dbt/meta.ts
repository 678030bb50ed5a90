// Turns `meta` and other settings of any shape into pairs of a tag's key and value.
import { isObject } from '../../../src/base/json.js';
import { SENSITIVE_TAG } from '../sensitive.js';

export type Pair = [key: string, value: string];

/** BI tools and orchestrators keep their own settings in `meta`, and those are no labels. */
const TOOL_SETTINGS =
  /^(?:dimensions?|additional_dimensions|measures?|metrics|joins|group_details|lightdash|looker|metabase|superset|cube|dagster|cosmos|elementary)$/i;
const NEGATIVE = /^(?:false|no|none|0)$/i;

export function textsIn(value: unknown): string[] {
  const scalars = [value].flat().filter((item) => ['string', 'number', 'boolean'].includes(typeof item));
  return scalars.map((item) => String(item).trim()).filter((text) => text !== '');
}

function nestedPairs(path: string[], text: string): Pair[] {
  if (path.at(-1) === 'tags') return [[text, 'true']];
  const plain = NEGATIVE.test(text)
    ? []
    : path.filter((key) => SENSITIVE_TAG.test(key)).map((key): Pair => [key, 'true']);
  const isSetting = TOOL_SETTINGS.test(path[0] ?? '') && !/pii|sensitiv|classif/i.test(path.join());
  return isSetting ? plain : [[path.join('.'), text], ...plain];
}

/** Flattens settings into pairs. A nested key becomes a dotted path. */
export function pairsIn(settings: unknown, above: string[] = []): Pair[] {
  return [settings]
    .flat()
    .filter(isObject)
    .flatMap((object) =>
      Object.entries(object).flatMap(([key, value]) => {
        const path = [...above, key.trim()];
        if (path.includes('')) return [];
        const own = textsIn(value).flatMap((text): Pair[] =>
          above.length > 0 ? nestedPairs(path, text) : [[key, text]],
        );
        return [...own, ...pairsIn(value, path)];
      }),
    );
}

/** In Unity Catalog, a tag may be a key with no value. */
export function databricksPairs(tags: unknown): Pair[] {
  const entries = isObject(tags) ? Object.entries(tags) : textsIn(tags).map((key) => [key, ''] as const);
  return entries.filter(([key]) => key.trim()).map(([key, value]) => [key, textsIn(value)[0] ?? 'true']);
}
