// Writes policy.schema.json from the built src/model/policy/format.ts. A test fails while the two differ.
import { writeFileSync } from 'node:fs';
import { setUp } from './set-up.js';

setUp();
const { jsonSchema } = await import('../dist/src/model/policy/format.js');
writeFileSync(new URL('../policy.schema.json', import.meta.url), jsonSchema());
