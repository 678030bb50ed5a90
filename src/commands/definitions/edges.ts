// The commands that add an edge by hand, and take one back.

import { nameColumns } from '../../apply/lineage/record-claims.js';
import { isDefined } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { FOREVER } from '../../base/time.js';
import type { Transformation } from '../../model/facts/reports.js';
import type { MutationEdgeDeclareArgs, MutationEdgeWithdrawArgs } from '../../model/generated.js';
import type { DatasetState } from '../../model/graph/state.js';
import { displayName, type EdgeEnds, type Target } from '../../model/graph/target.js';
import { dottedName } from '../../query/catalog/lookup.js';
import { subjectsOf } from '../../query/lineage/neighbours.js';
import { edgesOn, layerOf } from '../../query/reader/edges.js';
import { type AssetRef, findAll, namedIn } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import { type Asset, isA, type Reader } from '../../query/reader/reader.js';
import { checkList, filledText, known, optionalText } from '../checks.js';
import type { ApplyContext, AssetsMutation } from '../definition.js';
import { auditOf, authorshipOf, datasetAt, spellingTest, targetsOf } from '../targets.js';

function checkEnds({ from, to }: EdgeEnds): void {
  if (from.kind === 'job' || to.kind === 'job' || isDefined(from.column) !== isDefined(to.column)) {
    throw Refusal.of(
      'INVALID',
      ['to'],
      `An edge joins two datasets or two columns, not ${displayName(from)} and ${displayName(to)}.`,
    );
  }
}

async function endOf(reader: Reader, ref: AssetRef, field: string, create: boolean): Promise<Target> {
  const named = namedIn(ref);
  if (!create || !named || (await findAll(reader, ref, NOW)).length > 0) {
    return (await known(reader, ref, [field])).target;
  }
  optionalText(named.namespace, [field, 'namespace'], LIMITS.nameLength);
  for (const name of [named.name, named.column].filter(isDefined)) filledText(name, [field, 'name'], LIMITS.nameLength);
  return named;
}

function readTransformations(given: MutationEdgeDeclareArgs['transformations']): Transformation[] {
  if (!given?.length) return [];
  return checkList(given, LIMITS.labelsPerCommand, ['transformations']).map(
    ({ type, subtype, description, masking }, index) => {
      const field = (name: string): string[] => ['transformations', String(index), name];
      if (!/^(?:IN)?DIRECT$/i.test(type)) {
        throw Refusal.of('INVALID', field('type'), 'A transformation has the type DIRECT or INDIRECT.');
      }
      return {
        type: type.toUpperCase(),
        subtype: optionalText(subtype, field('subtype'), LIMITS.labelLength)?.toUpperCase(),
        description: optionalText(description, field('description')),
        masking: masking ?? false,
      };
    },
  );
}

/** The hand-made edges between two assets, under any of their names. Datasets include their columns' edges. */
async function declaredBetween(reader: Reader, from: Asset, to: Asset): Promise<EdgeEnds[]> {
  const sources = (from.container as DatasetState).names;
  const [meansFrom, meansTo] = await Promise.all([spellingTest(reader, from), spellingTest(reader, to)]);
  return (await subjectsOf(reader, to.container as DatasetState)).flatMap(({ namespace, name, declaredEdges }) =>
    declaredEdges.flatMap(({ from: key, columns, until }): EdgeEnds[] => {
      const source = sources.find((candidate) => candidate.key === key);
      if (!source || until !== FOREVER || (isA('column', to) && !(meansFrom(columns?.from) && meansTo(columns?.to)))) {
        return [];
      }
      return [
        {
          from: { kind: 'dataset', namespace: source.namespace, name: source.name, column: columns?.from },
          to: { kind: 'dataset', namespace, name, column: columns?.to },
        },
      ];
    }),
  );
}

async function endEdge({ from, to }: EdgeEnds, context: ApplyContext): Promise<void> {
  const [source, target] = [await datasetAt(context, from), await datasetAt(context, to)];
  for (const edge of target.declaredEdges) {
    const { columns, until } = edge;
    if (until === FOREVER && edge.from === source.key && columns?.from === from.column && columns?.to === to.column) {
      edge.until = context.at;
    }
  }
  context.step.changed(target, 'edges', context.cause);
}

export const edgeDeclare: AssetsMutation<
  MutationEdgeDeclareArgs,
  { edges: [EdgeEnds]; transformations: Transformation[] }
> = {
  roles: ['STEWARD'],
  async prepare(reader, input) {
    const create = Boolean(input.create);
    const ends = {
      from: await endOf(reader, input.from, 'from', create),
      to: await endOf(reader, input.to, 'to', create),
    };
    checkEnds(ends);
    const transformations = readTransformations(input.transformations);
    if (transformations.length > 0 && ends.from.column === undefined) {
      throw Refusal.of('INVALID', ['transformations'], 'Only an edge between columns has transformations.');
    }
    return { edges: [ends], transformations };
  },
  async apply({ edges: [{ from, to }], transformations }, context) {
    const { step, at, cause } = context;
    await endEdge({ from, to }, context);
    const [source, target] = [await datasetAt(context, from), await datasetAt(context, to)];
    const columns =
      from.column !== undefined && to.column !== undefined ? { from: from.column, to: to.column } : undefined;
    if (columns) {
      await nameColumns(step, source, [columns.from], at, cause);
      await nameColumns(step, target, [columns.to], at, cause);
    }
    const authorship = authorshipOf(context);
    target.declaredEdges.push({ from: source.key, columns, transformations, authorship, since: at, until: FOREVER });
  },
  audit: (payload) => auditOf({ assets: targetsOf(payload) }),
  result: ({ from, to }) => ({ named: [from, to] }),
};

export const edgeWithdraw: AssetsMutation<MutationEdgeWithdrawArgs, { edges: EdgeEnds[] }> = {
  roles: ['STEWARD'],
  async prepare(reader, refs) {
    const [from, to] = [await known(reader, refs.from, ['from']), await known(reader, refs.to, ['to'])];
    checkEnds({ from: from.target, to: to.target });
    const edges = await declaredBetween(reader, from.asset, to.asset);
    if (edges.length > 0) return { edges };

    const between = `from ${dottedName(from.asset)} to ${dottedName(to.asset)}`;
    const incoming = await edgesOn(reader, { side: 'UPSTREAM', types: [layerOf(to.asset.key)], moment: NOW })(
      to.asset.key,
    );
    const reported = incoming.find((edge) => edge.from === from.asset.key);
    if (!reported) throw Refusal.of('NOT_FOUND', ['to'], `There is no edge ${between}.`);
    const job = reported.job === undefined ? undefined : await reader.get(reported.job, NOW);
    const cause = job
      ? `comes from the job ${job.state.name}. It ends with a run that lacks it, or with jobRetire`
      : 'was not declared on these two';
    throw Refusal.of('DECLARED_ELSEWHERE', ['to'], `The edge ${between} ${cause}.`);
  },
  async apply({ edges }, context) {
    for (const ends of edges) await endEdge(ends, context);
  },
  audit: (payload) => auditOf({ assets: targetsOf(payload) }),
  result: ({ from, to }) => ({ named: [from, to] }),
};
