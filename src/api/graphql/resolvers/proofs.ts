import { hash } from 'node:crypto';
import type { ProofFormat } from '../../../features/proofs/views/formats.js';
import { viewOf } from '../../../features/proofs/views/index.js';
import { exposureOf } from '../../../features/reports/exposure.js';
import { NOW } from '../../../query/reader/moment.js';
import { wholeListing } from '../../../query/reader/pages.js';
import { exportProof } from '../../service/evidence.js';
import type { Resolvers } from '../generated.js';
import { answered } from '../payloads.js';

export const proofResolvers = {
  Query: {
    exposure: (_, { tag, ...page }, context) =>
      context.page(
        page,
        wholeListing('exposure', () => exposureOf(context.reader, tag)),
      ),
  },
  Mutation: {
    proofExport: (_, { reason, ...asked }, context) =>
      answered(context, async () => ({
        proof: await exportProof(context.headwater, { caller: context.caller, reason }, asked),
      })),
  },
  Proof: {
    position: ({ proof }) => proof.position,
    digest: ({ payload }) => hash('sha256', payload),
    truncated: ({ proof }) => proof.truncated,
    content: ({ proof }) => proof,
    file: (issued, { format }) => viewOf(issued, (format ?? 'DSSE').toLowerCase() as ProofFormat).text,
  },
  Exposure: { from: ({ from }, _, { reader }) => (from === undefined ? null : reader.soon(from, NOW)) },
} satisfies Resolvers;
