import { isReplaced } from '../../../apply/parsing/run-lineage.js';
import type { DatasetState } from '../../../model/graph/state.js';
import { factAt } from '../../../query/journal/fact-at.js';
import { expressionOf } from '../../../query/parsing/behind-edges.js';
import { countPending, isPending, listDoubtfulRuns, remarksOn } from '../../../query/parsing/read.js';
import { detailOf } from '../../../query/reader/edges.js';
import type { Context } from '../context.js';
import type { Resolvers } from '../generated.js';

async function mayChange(context: Context, dataset?: DatasetState): Promise<boolean> {
  return (await isPending(context.reader, dataset)) || context.overlapsParse;
}

export const parsingResolvers: Resolvers = {
  Query: { sqlParsing: () => ({}) },
  SqlParsing: {
    enabled: (_, __, { headwater }) => !headwater.heads.head.ignoresSql,
    async pending(_, __, { reader, headwater }) {
      const count = await countPending(reader);
      // Whoever hears that nothing is pending must find the last parse whole.
      if (count === 0) await headwater.parseCommit.ended;
      return count;
    },
  },
  Run: { parse: ({ run }) => run.parse },
  SqlParse: {
    pending: ({ pending }) => pending !== undefined,
    fact: ({ pending, applied }, _, { reader }) => (pending || !applied ? null : factAt(reader, applied.fact)),
    gaps: (parse, _, context) => context.list(remarksOn(context.reader, parse).then(({ gaps }) => gaps)),
    disagreements: (parse, _, context) =>
      context.list(remarksOn(context.reader, parse).then(({ disagreements }) => disagreements)),
  },
  SqlDisagreement: { replaced: isReplaced },
  LineageEdge: {
    parsed: async (edge, _, { reader }) => (await detailOf(reader, edge)).parsed ?? false,
    expression: (edge, _, { reader }) => expressionOf(reader, edge),
  },
  Dataset: { parsePending: ({ state }, _, context) => mayChange(context, state) },
  LineageGraph: { parsePending: (_, __, context) => mayChange(context) },
  Impact: { parsePending: (_, __, context) => mayChange(context) },
  Diagnosis: { sqlFindings: (_, page, context) => context.page(page, listDoubtfulRuns(context.reader)) },
};
