import { COLUMNS } from '../estate/events.js';
import { formatFigure, formatNumber } from './format.js';
import { TABLES } from './targets.js';

const HEAD = [
  '| Workload | Headwater | Compared with | Ratio | Target | Result |',
  '| --- | --: | --: | --: | --- | --- |',
];
const SAVED = '†';
const SLOWEST = 12;

function cell(found) {
  return found?.figure ? `${formatFigure(found.figure)}${found.saved ? ` ${SAVED}` : ''}` : '';
}

function judge({ target, against }, ours, theirs) {
  if (!ours) return { verdict: '' };
  if (!ours.figure) return { verdict: '**failed**' };
  if (!target) return { verdict: '' };
  if (against && !theirs?.figure) return { verdict: 'no baseline' };
  const ratio = against && target.ratio(ours.figure, theirs.figure);
  return { ratio, verdict: target.isMet(ratio ?? ours.figure.value) ? 'met' : '**missed**' };
}

function rowsOf(results, section, line) {
  const ours = results.find(`${section}/${line.figure}`);
  const theirs = line.against && results.find(line.against);
  if (!ours && !(theirs && line.against.startsWith('peer/'))) return [];
  const { ratio, verdict } = judge(line, ours, theirs);
  const baseline = theirs?.figure ? `${line.baseline}: ${cell(theirs)}` : '';
  const cells = [line.title, cell(ours), baseline, ratio ? `${formatNumber(ratio)}×` : '', line.target?.text, verdict];
  return [`| ${cells.join(' | ')} |`];
}

/** A sweep has no fixed lines, so its slowest operations are listed. */
function sweepTables({ entries }) {
  return [...entries].flatMap(([key, { figures }]) => {
    if (!key.endsWith('/sweep') || !figures) return [];
    const slowest = Object.entries(figures).sort(([, a], [, b]) => b.value - a.value);
    const rows = slowest.slice(0, SLOWEST).map(([call, figure]) => `| \`${call}\` | ${formatFigure(figure)} |`);
    return [`### The slowest of ${key}`, ['| Operation | Headwater |', '| --- | --: |', ...rows].join('\n')];
  });
}

export function markdown(results) {
  const columns = (times) => formatNumber(results.tables * COLUMNS.length * times);
  const tables = TABLES.flatMap(({ section, title, lines }) => {
    const rows = lines.flatMap((line) => rowsOf(results, section, line));
    return rows.length > 0 ? [`### ${title(columns)}`, [...HEAD, ...rows].join('\n')] : [];
  });
  const machines = new Set([...results.entries.values()].map(({ hardware }) => hardware));
  return [
    ...tables,
    ...sweepTables(results),
    ...(tables.some((table) => table.includes(SAVED)) ? [`${SAVED} From a saved run.`] : []),
    ...results.problems().map((problem) => `**Failed:** ${problem}`),
    ...[...machines].map((machine) => `Hardware: ${machine}.`),
  ].join('\n\n');
}
