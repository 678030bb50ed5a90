import { type Cell, csvOf } from '../../base/documents/csv.js';
import type { Document } from '../../base/documents/document.js';
import { chip, facts, figures, html, instant, named, type Part, page, table } from '../../base/documents/html.js';
import { formatTime, now } from '../../base/time.js';
import type { Dataset } from '../../query/reader/reader.js';
import { documentOf } from './documents.js';
import type { ReportFormat } from './formats.js';
import { type Activity, REGISTER_FIELDS, type RegisterField } from './register.js';
import type { Score } from './scorecard.js';

const BLANK = 'TO BE COMPLETED';

const SCORES: (keyof Score)[] = [
  'week',
  'domain',
  'datasets',
  'ownerCoverage',
  'tierCoverage',
  'columnLineageCoverage',
  'runs',
  'runSuccess',
  'tests',
  'testPassRate',
  'schemaChanges',
  'schemaStability',
  'newSources',
  'findingsOpened',
  'findingsClosed',
  'hoursToDetect',
  'hoursToResolve',
];

function headingOf(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function scorecardDocument(scores: readonly Score[]): Document {
  const cell = (score: Score, name: keyof Score): Cell => {
    const value = score[name];
    if (name === 'week') return formatTime(score.week).slice(0, 10);
    return typeof value === 'number' ? Number(value.toFixed(4)) : value;
  };
  const rows = scores.map((score) => Object.fromEntries(SCORES.map((name) => [headingOf(name), cell(score, name)])));
  return documentOf('scorecard', 'csv', csvOf(SCORES.map(headingOf), rows));
}

export function registerDocument(activities: readonly Activity[], format: ReportFormat): Document {
  const names = Object.keys(REGISTER_FIELDS) as RegisterField[];
  if (format === 'csv') {
    const listOf = (datasets: readonly Dataset[]): string => datasets.map(({ state }) => state.name).join('; ');
    const rows = activities.map((activity) => ({
      ...Object.fromEntries(names.map((name) => [headingOf(name), activity[name] ?? BLANK])),
      datasets: listOf(activity.datasets),
      possible_datasets: listOf(activity.possibleDatasets),
    }));
    return documentOf('ropa', format, csvOf([...names.map(headingOf), 'datasets', 'possible_datasets'], rows));
  }
  const rowsOf = (datasets: readonly Dataset[], holds: Part): Part[][] =>
    datasets.map(({ state }) => [named(state.name, named(state.namespace)), holds]);
  const body = [
    facts([['Drafted', instant(formatTime(now()))]]),
    figures([
      [activities.length, 'Activities'],
      [activities.reduce((sum, { blanks }) => sum + blanks.length, 0), 'Blanks to complete'],
    ]),
    activities.map(
      (activity) =>
        html`<h2>${activity.purpose ?? 'Personal data with no stated purpose'}</h2>${facts(
          names.map((name): [string, Part] => [REGISTER_FIELDS[name], activity[name] ?? chip(BLANK, 'warning')]),
        )}${table(['Dataset', 'Personal data'], [...rowsOf(activity.datasets, 'holds it'), ...rowsOf(activity.possibleDatasets, 'may hold it')])}`,
    ),
  ];
  const text = page('Draft under Article 30 of the GDPR', 'Record of processing activities', body);
  return documentOf('ropa', format, text);
}
