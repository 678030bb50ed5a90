// The declarations that bear on a proof's assets, each with the fact that made it.
import { by, flatMapAll, mapAll, required, uniqueBy } from '../common/collections.js';
import { meets } from '../common/time.js';
import type { DatasetState, Declaration } from '../graph/state.js';
import { ASPECT, DATASET_EVENTS } from '../graph/subjects.js';
import type { Moment } from '../reading/moment.js';
import type { Asset, Reader } from '../reading/reader.js';
import { statesDeclaration } from '../verifier/declared.js';
import type { ProofDeclaration } from '../verifier/format.js';
import type { Evidence } from './evidence.js';
import { plainName, type Roster } from './roster.js';
import { periodOf } from './witnesses.js';

/** A declaration, and the asset that it was made on. */
export interface Made {
  asset: Asset;
  declaration: Declaration;
}

export function identityOf(origin: string, { kind, name, role, source, job, at }: Declaration): string {
  return JSON.stringify([origin, kind, name, role, source, job, at]);
}

/** One that covers a column from a struct or a former name is taken from there. */
export async function madeFor(reader: Reader, assets: readonly Asset[], moment: Moment): Promise<Made[]> {
  const holders = uniqueBy(
    assets.flatMap(({ state, holder }) => [state, holder]),
    ({ key }) => key,
  );
  const covering = holders.flatMap(({ key, declarations }) =>
    declarations.filter((one) => meets(one, moment)).map((one) => ({ origin: one.cover?.column ?? key, one })),
  );
  return mapAll(
    uniqueBy(covering, ({ origin, one }) => identityOf(origin, one)),
    async ({ origin, one }) => {
      const asset = await reader.get(origin, moment);
      // One fact may declare the same under several names of a dataset. It stands until the last is withdrawn.
      const [own] = asset.state.declarations
        .filter((other) => !other.cover && identityOf(origin, other) === identityOf(origin, one))
        .sort(by(({ until }) => -until));
      return { asset, declaration: required(own, `a declaration on ${origin}`) };
    },
  );
}

/** The facts in which a declaration's source spoke of its kind at an instant. */
export async function factsAbout(evidence: Evidence, { asset, declaration }: Made, at: number): Promise<number[]> {
  const command = await evidence.commandAt(at);
  const { source, job = DATASET_EVENTS, kind } = declaration;
  const names = source === 'API' || source === 'POLICY' ? [] : (asset.holder as DatasetState).names;
  const events = await flatMapAll(names, ({ key }) =>
    evidence.saidAt(job, key, kind === 'owner' ? ASPECT.owners : ASPECT.tags, at),
  );
  return command === undefined ? events : [...events, command];
}

export async function proofDeclaration(
  reader: Reader,
  evidence: Evidence,
  roster: Roster,
  made: Made,
): Promise<ProofDeclaration> {
  const { asset, declaration } = made;
  const { kind, name, role, reason, job } = declaration;
  const candidates = await mapAll(await factsAbout(evidence, made, declaration.at), (position) =>
    evidence.read(position),
  );
  const stating = candidates.find(({ payload }) =>
    statesDeclaration(payload, roster.names, roster.assetOf(asset.key), declaration),
  );
  const { position, actor } = required(stating, `the fact that declares ${name} on ${asset.key}`).fact;
  return {
    kind,
    name,
    role,
    asset: roster.indexOf(asset.key),
    actor,
    job: job === undefined ? undefined : plainName((await reader.get(job, asset.moment)).holder),
    reason,
    ...periodOf(declaration),
    fact: await evidence.cite(position),
  };
}
