import { gunzipSync } from 'node:zlib';
import { ExportCheck } from '../../../src/features/backup/check-export.js';

export async function exported(url, key?, query = '') {
  const response = await fetch(`${url}/api/v1/journal${query}`, {
    headers: key ? { authorization: `Bearer ${key}` } : {},
  });
  if (!response.ok) throw new Error(`${response.status} ${(await response.json()).error}`);
  return gunzipSync(await response.arrayBuffer()).toString();
}

/** A damaged journal too. */
export const unchecked = (url, key?) => exported(url, key, '?unchecked=true');

export async function problemsIn(text, kept = []) {
  const problems = [];
  const items = new ExportCheck((problem) => problems.push(problem), kept).read(text.split('\n'));
  while (!(await items.next()).done);
  return problems;
}

export async function imported(url, body) {
  const response = await fetch(`${url}/api/v1/journal`, { method: 'POST', body });
  return { status: response.status, ...(await response.json()) };
}
