// Amazon Macie's findings and discovery results, in each of the wrappings that AWS gives them.
import { dig, isObject, textAt } from '../../../src/base/json.js';

/** What was found in one S3 object. */
export interface MacieFinding {
  bucket: string;
  key: string;
  /** `column` is absent where Macie gives only lines or pages. */
  detections: { category: string; column?: string }[];
}

function listAt(value: unknown, ...path: string[]): unknown[] {
  const found = dig(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** `$.customer.phones[0].number` is `customer.phones.number`. */
function columnAt(jsonPath: string | undefined): string | undefined {
  return jsonPath
    ?.replace(/\[(?:\d*|\*)\]/g, '')
    .replace(/\[['"](.*?)['"]\]/g, '.$1')
    .replace(/^\$\.?/, '');
}

function detectionsIn(result: unknown): MacieFinding['detections'] {
  const groups = [...listAt(result, 'sensitiveData'), dig(result, 'customDataIdentifiers')];
  return groups.flatMap((group) => {
    const listed = listAt(group, 'detections');
    return (listed.length > 0 ? listed : [group]).flatMap((detection) => {
      const category = textAt(detection, 'type') || textAt(detection, 'name') || textAt(detection, 'category');
      const columns = [
        ...listAt(detection, 'occurrences', 'cells').map((cell) => textAt(cell, 'columnName')),
        ...listAt(detection, 'occurrences', 'records').map((record) => columnAt(textAt(record, 'jsonPath'))),
      ];
      return category
        ? [...new Set(columns.length > 0 ? columns : [undefined])].map((column) => ({ category, column }))
        : [];
    });
  });
}

/** Undefined if it is not Macie's. Findings about a bucket's settings, samples and archived ones are left out. */
export function findingsIn(record: unknown): MacieFinding[] | undefined {
  const items = Array.isArray(dig(record, 'findings')) ? listAt(record, 'findings') : [dig(record, 'detail') ?? record];
  if (!items.every((item) => isObject(dig(item, 'resourcesAffected')))) return undefined;
  return items.flatMap((item) => {
    const bucket = textAt(item, 'resourcesAffected', 's3Bucket', 'name');
    const key = textAt(item, 'resourcesAffected', 's3Object', 'key');
    const detections = detectionsIn(dig(item, 'classificationDetails', 'result'));
    const counts = dig(item, 'archived') !== true && dig(item, 'sample') !== true && detections.length > 0;
    return counts && bucket && key ? [{ bucket, key, detections }] : [];
  });
}
