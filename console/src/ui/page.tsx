// The parts that pages are laid out from.
import { type ReactNode, useId } from 'react';
import { choiceOf, useRoute, useTitle } from '../shell/route';
import { classes } from './format';
import { Empty } from './states';

interface PageProps {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, lead, actions, children }: PageProps): ReactNode {
  useTitle(title);
  return (
    <div className="page">
      <header className="page-head">
        <div className="grow">
          <h1>{title}</h1>
          {lead && <p className="quiet">{lead}</p>}
        </div>
        {actions}
      </header>
      {children}
    </div>
  );
}

export function NotFound({ children = 'There is no such page.' }: { children?: ReactNode }): ReactNode {
  return (
    <Page title="Not found">
      <Empty>
        {children} <a href="#/">Go to the overview.</a>
      </Empty>
    </Page>
  );
}

interface PanelProps {
  title: string;
  note?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, note, actions, children }: PanelProps): ReactNode {
  const id = useId();
  return (
    <section className="panel" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        <span className="quiet small grow">{note}</span>
        {actions}
      </header>
      {children}
    </section>
  );
}

interface FigureProps {
  label: string;
  value: string;
  isBad?: boolean;
  link?: string;
}

export function Figure({ label, value, isBad, link }: FigureProps): ReactNode {
  const Box = link ? 'a' : 'div';
  return (
    <Box className={classes('figure', isBad && 'bad')} href={link}>
      <span>{label}</span>
      <strong>{value}</strong>
    </Box>
  );
}

export function Table({ columns, children }: { columns: string[]; children: ReactNode }): ReactNode {
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column || <span className="unseen">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

interface ChoicesProps {
  label: string;
  parameter: string;
  /** From a value of the parameter to its label. */
  choices: Readonly<Record<string, string>>;
  /** By default, the first. */
  usual?: string;
}

/** Links that set one parameter of this view's URL. */
export function Choices({ label, parameter, choices, usual }: ChoicesProps): ReactNode {
  const route = useRoute();
  const chosen = choiceOf(route, parameter, choices, usual);
  return (
    <div className="choices" role="group" aria-label={label}>
      {Object.entries(choices).map(([value, text]) => (
        <a key={value} href={route.with({ [parameter]: value })} aria-current={value === chosen || undefined}>
          {text}
        </a>
      ))}
    </div>
  );
}
