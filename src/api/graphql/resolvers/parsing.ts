import { isReplaced } from '../../../apply/parsing/run-lineage.js';
import { factAt } from '../../../query/journal/fact-at.js';
import { expressionOf } from '../../../query/parsing/behind-edges.js';
import { countPending, isPending, listDoubtfulRuns, remarksOn } from '../../../query/parsing/read.js';
import { detailOf } from '../../../query/reader/edges.js';
import type { Resolvers } from '../generated.js';

export const parsingResolvers: Resolvers = {
  Query: { sqlParsing: () => ({}) },
  SqlParsing: {
    enabled: (_, __, { headwater }) => !headwater.heads.head.ignoresSql,
    pending: (_, __, { reader }) => countPending(reader),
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
  Dataset: { parsePending: ({ state }, _, { reader }) => isPending(reader, state) },
  LineageGraph: { parsePending: (_, __, { reader }) => isPending(reader) },
  Impact: { parsePending: (_, __, { reader }) => isPending(reader) },
  Diagnosis: { sqlFindings: (_, page, context) => context.page(page, listDoubtfulRuns(context.reader)) },
};
