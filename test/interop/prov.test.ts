import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { buildEstate } from '../features/proofs/estate.js';
import { apiAt } from '../support/api.js';
import { proofFile } from '../support/proofs.js';
import { useServer } from '../support/server.js';
import { installTools } from './tools/install.js';

const server = useServer();

const READ = `
import json, sys
from prov.model import ProvAttribution, ProvDerivation, ProvDocument
document = ProvDocument.deserialize(sys.stdin, format="json")
assert ProvDocument.deserialize(content=document.serialize(format="json"), format="json") == document
label = lambda name: str(document.get_record(name)[0].label)
ends = lambda kind, count: sorted(" ".join(map(label, record.args[:count])) for record in document.get_records(kind))
print(json.dumps({"derived": ends(ProvDerivation, 3), "owned": ends(ProvAttribution, 2)}))`;

test("Python's prov loads a proof, with its derivations, activities and agents", async () => {
  const t = apiAt(server.url);
  await buildEstate(t);
  const input = await proofFile(t, 'h.x', { format: 'PROV', direction: 'UPSTREAM' });
  expect(
    JSON.parse(execFileSync(join(installTools().pythonBin, 'python'), ['-c', READ], { input, encoding: 'utf8' })),
  ).toEqual({
    derived: ['b.x a.x ab', 'h.x b.x bh'],
    owned: ['a team:red', 'a.x team:red', 'b.x team:red', 'h.x team:red'],
  });
}, 600_000);
