import { gunzipSync } from 'node:zlib';
import { ExportCheck } from '../../src/journal/check-export.js';

export async function exported(url, key?) {
  const response = await fetch(`${url}/api/v1/journal`, { headers: key ? { authorization: `Bearer ${key}` } : {} });
  return gunzipSync(await response.arrayBuffer()).toString();
}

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
