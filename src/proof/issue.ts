import type { Command, Target } from '../commands/command.js';
import { uniqueBy } from '../common/collections.js';
import { sha256 } from '../common/digest.js';
import type { Head } from '../journal/head.js';
import type { Journal } from '../journal/journal.js';
import type { Reader } from '../reading/reader.js';
import type { SignedEnvelope } from '../verifier/dsse.js';
import { PREDICATE_TYPE, STATEMENT_TYPE, type Statement } from '../verifier/format.js';
import { type Verified, verifyProof } from '../verifier/verify.js';
import { buildProof } from './build.js';
import { plainName } from './roster.js';
import { findSubjectOf, type ProofRequest } from './subject.js';
import { subjectOf } from './views/words.js';

export interface IssuedProof extends Verified {
  envelope: SignedEnvelope;
}

/** A signed proof, and the command that records its export. One that would not verify is never given out. */
export async function issueProof(
  reader: Reader,
  journal: Journal,
  head: Head,
  request: ProofRequest,
  actor: string,
): Promise<[Command, IssuedProof]> {
  const subject = await findSubjectOf(reader, request);
  const statement: Statement = {
    _type: STATEMENT_TYPE,
    subject: [{ name: journal.origin, digest: { sha256: journal.root.toString('hex') } }],
    predicateType: PREDICATE_TYPE,
    predicate: await buildProof(reader, journal, head, subject, actor),
  };
  const [text, key] = [JSON.stringify(statement), await journal.key()];
  const envelope = key.envelope(Buffer.from(text));
  const datasets = uniqueBy([...subject.starts, ...(subject.run?.inputs ?? [])], ({ holder }) => holder.key);
  const assets = datasets.map(({ holder }): Target => ({ kind: 'dataset', ...plainName(holder) }));
  return [
    { command: 'proofExport', assets, subject: subjectOf(subject.question), digest: sha256(text) },
    { ...verifyProof(envelope, [key.publicKey]), envelope },
  ];
}
