import { readFileSync } from 'node:fs';

const { engines } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
const oldest = engines.node.replace('>=', '');

export const isNodeTooOld = process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0;
export const NODE_NEEDED = `Headwater needs Node ${oldest} or newer, and this is Node ${process.versions.node}.`;
