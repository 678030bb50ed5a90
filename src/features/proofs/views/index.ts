import { type Document, MEDIA_TYPES } from '../../../base/documents/document.js';
import type { IssuedProof } from '../issue.js';
import { proofCsv } from './csv.js';
import type { ProofFormat } from './formats.js';
import { proofReport } from './page.js';
import { proofProv } from './prov.js';

export function viewOf(verified: IssuedProof, format: ProofFormat): Document {
  const name = `proof-${verified.proof.position}`;
  switch (format) {
    case 'dsse':
      return { name: `${name}.json`, type: MEDIA_TYPES.json, text: `${JSON.stringify(verified.envelope)}\n` };
    case 'html':
      return { name: `${name}.html`, type: MEDIA_TYPES.html, text: proofReport(verified) };
    case 'csv':
      return { name: `${name}.csv`, type: MEDIA_TYPES.csv, text: proofCsv(verified.proof) };
    case 'prov':
      return { name: `${name}.prov.json`, type: MEDIA_TYPES.json, text: proofProv(verified.proof) };
  }
}
