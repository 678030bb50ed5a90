import { createPublicKey } from 'node:crypto';
import { verifyProof } from '../../src/verifier/verify.js';

export const publicKey = async (api) => createPublicKey((await api.gql('{ journal { key { pem } } }')).journal.key.pem);

const EXPORT = `mutation($of: ProofSubject!, $direction: ProofDirection, $asOf: DateTime, $since: DateTime, $depth: Int, $format: ProofFormat) {
  proofExport(of: $of, direction: $direction, asOf: $asOf, since: $since, depth: $depth) { errors { code message } proof { file(format: $format) } } }`;

/** The text of a proof's file. `of` is a ProofSubject, or an asset as the client names it. */
export async function proofFile(api, of, options = {}) {
  const { errors, proof } = (
    await api.gql(EXPORT, { of: typeof of === 'string' ? { asset: api.ref(of) } : of, ...options })
  ).proofExport;
  if (!proof) throw new Error(`${errors[0].code}: ${errors[0].message}`);
  return proof.file;
}

/** A verified proof, with its parts in brief. */
export async function prove(api, of, options = {}) {
  const envelope = JSON.parse(await proofFile(api, of, options));
  const { proof } = verifyProof(envelope, [await publicKey(api)]);
  const name = (index) =>
    [proof.datasets[proof.assets[index].dataset].name, proof.assets[index].column].filter(Boolean).join('.');
  const arrow = ({ from, to }) => `${name(from)}>${name(to)}`;
  const sorted = (items, describe) => items.map(describe).toSorted();
  return {
    envelope,
    proof,
    name,
    arrow,
    members: sorted(
      [...proof.assets.entries()].filter(([, { depth }]) => depth !== undefined),
      ([index, { pastBreak }]) => name(index) + (pastBreak ? '?' : ''),
    ),
    edges: sorted(
      proof.edges.filter(({ aside }) => !aside),
      (edge) => arrow(edge) + (edge.blind ? ' blind' : ''),
    ),
    labels: sorted(proof.labels, (label) => `${name(label.asset)} ${label.name}`),
    declarations: sorted(proof.declarations, (made) => `${made.kind} ${made.name} on ${name(made.asset)}`),
  };
}
