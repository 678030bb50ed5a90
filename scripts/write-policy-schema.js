// Writes policy.schema.json from the built src/rules/policy/schema.ts. A test fails while the two differ.
import { writeFileSync } from 'node:fs';
import { setUp } from './set-up.js';

setUp();
const { jsonSchema } = await import('../dist/src/rules/policy/schema.js');
writeFileSync(new URL('../policy.schema.json', import.meta.url), jsonSchema());
