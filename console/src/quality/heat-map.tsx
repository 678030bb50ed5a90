import type { ReactNode } from 'react';
import { useRoute } from '../shell/route';
import { formatCount, formatDay, iso, plural } from '../ui/format';
import { domainLabel, domainsOf, type Score, scoreAt, weeksOf } from './scores';

const SHADES = 4;

/** Schema changes by domain and week. A cell narrows the list of changes to its week. */
export function HeatMap({ scores }: { scores: Score[] }): ReactNode {
  const route = useRoute();
  const weeks = weeksOf(scores);
  const most = Math.max(SHADES, ...scores.map(({ schemaChanges }) => schemaChanges));
  const cell = (week: number, domain: string | null): ReactNode => {
    const count = scoreAt(scores, week, domain)?.schemaChanges ?? 0;
    if (count === 0) {
      return (
        <span className="heat">
          <span className="unseen">0</span>
        </span>
      );
    }
    return (
      <a
        className={`heat shade-${Math.ceil((count / most) * SHADES)}`}
        href={route.with({ week: iso(week).slice(0, 10) })}
        title={`${plural(count, 'change')} in ${domainLabel(domain)}, in the week of ${formatDay(week)}`}
      >
        {formatCount(count)}
      </a>
    );
  };
  return (
    <div className="padded stack grow">
      <table className="heat-map">
        <thead>
          <tr>
            <th scope="col">
              <span className="unseen">Domain</span>
            </th>
            {weeks.map((week) => (
              <th key={week} scope="col">
                {formatDay(week)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {domainsOf(scores.filter(({ datasets, schemaChanges }) => datasets + schemaChanges > 0)).map((domain) => (
            <tr key={domain}>
              <th scope="row">{domainLabel(domain)}</th>
              {weeks.map((week) => (
                <td key={week}>{cell(week, domain)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p className="heat-key quiet small" aria-hidden>
        No schema changes
        {Array.from({ length: SHADES + 1 }, (_, shade) => (
          <span key={shade} className={`heat shade-${shade}`} />
        ))}
        {most}
      </p>
    </div>
  );
}
