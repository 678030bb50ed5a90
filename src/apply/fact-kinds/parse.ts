import { readParse } from '../../model/facts/parse.js';
import type { ParseReport } from '../../model/facts/reports.js';
import { applyParses } from '../parsing/parses.js';
import type { FactKindDefinition } from './definition.js';

/** The lineage that the server read from one text of SQL. */
export const parse: FactKindDefinition<ParseReport> = {
  reportTypes: ['parse'],
  read: readParse,
  apply: applyParses,
  subjectOf: () => '',
  writesTo: null,
  // A parse quotes only SQL that has lost its secrets already.
  withoutSecrets: null,
  isPrunable: false,
  // A proof encloses a parse beside the events of the run that it corrects.
  witness: null,
};
