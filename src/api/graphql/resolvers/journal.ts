import { type Micros, parseTime } from '../../../base/time.js';
import { filledText } from '../../../commands/checks.js';
import { erase } from '../../../features/erasure/erase.js';
import { repair } from '../../../features/erasure/repair.js';
import { factAt } from '../../../query/journal/fact-at.js';
import { payloadOfFact } from '../../../store/journal/facts.js';
import { keyFingerprintOf, pemOf, verifierKeyOf } from '../../../store/journal/public-keys.js';
import { rotateSigningKey } from '../../service/evidence.js';
import { pruneRuns } from '../../service/pruning.js';
import { eraseStoredSecrets, storedSecrets } from '../../service/secrets.js';
import type { Resolvers } from '../generated.js';
import { answered } from '../payloads.js';

export const journalResolvers = {
  Query: {
    journal: (_, __, context) => context.behindWriter(() => context.headwater.journal()),
    storedSecrets: (_, { first }, context) => context.behindWriter(() => storedSecrets(context.headwater, first)),
  },
  Mutation: {
    graphRebuild: async (_, { dryRun }, { headwater, caller }) => ({
      errors: [],
      facts: dryRun
        ? (await headwater.heads.look()).facts
        : await headwater.writer.rebuild(caller.actor, {}, caller.requestKey),
    }),
    journalKeyRotate: (_, { reason }, context) =>
      answered(context, () => rotateSigningKey(context.headwater, { caller: context.caller, reason })),
    runsPrune: (_, { before, reason }, context) =>
      answered(context, async () => ({
        facts: await pruneRuns(context.headwater, { caller: context.caller, reason }, before),
      })),
    journalRepair: (_, { reason, dryRun }, context) =>
      answered(context, async () => {
        const { headwater, caller } = context;
        const request = { caller, reason: filledText(reason, ['reason']), dryRun };
        return (await headwater.commit(request, (commit) => repair(commit, headwater.reread))).result;
      }),
    secretsErase: (_, { reason, dryRun }, context) =>
      answered(context, () =>
        eraseStoredSecrets(context.headwater, {
          caller: context.caller,
          reason: filledText(reason, ['reason']),
          dryRun,
        }),
      ),
    textErase: (_, { texts, reason, dryRun }, context) =>
      answered(context, async () => {
        const { headwater, caller } = context;
        const why = filledText(reason, ['reason']);
        // An erasure searches the journal, so pending facts must get there first.
        await headwater.pending.applied();
        const { result } = await headwater.commit({ caller, reason, dryRun }, async (commit) => {
          const { commands, ...erasure } = await erase(commit, headwater.reread, texts, why);
          return [commands, erasure];
        });
        return result;
      }),
  },
  Journal: {
    root: ({ root }) => root.toString('base64'),
    checkpoint: (journal) => journal.checkpoint(),
    key: async (journal) => (await journal.key()).publicKey,
    retiredKeys: ({ signer }) => signer.retired(),
    fact: (journal, { position }) => journal.fact(position),
    facts: (journal, { newestFirst, ...page }, context) => context.page(page, journal.facts(newestFirst ?? false)),
    inclusionProof: (journal, { position, size }) => journal.inclusionProof(position, size ?? undefined),
    consistencyProof: (journal, { from, to }) => journal.consistencyProof(from, to ?? undefined),
  },
  JournalKey: {
    pem: pemOf,
    fingerprint: keyFingerprintOf,
    verifierKey: (key, _, { headwater }) => verifierKeyOf(headwater.heads.head.origin, key),
  },
  Fact: {
    receivedAt: ({ receivedAt }) => parseTime(receivedAt) as Micros,
    payload: (fact, _, { reader }) => payloadOfFact(reader.contents, fact),
    erasedBy: ({ erasedBy }, _, { reader }) => (erasedBy === null ? null : factAt(reader, erasedBy)),
  },
} satisfies Resolvers;
