// The selected column in words: its labels, and the edges on either side of it.
import { Fragment, type ReactNode } from 'react';
import { type Asset, fullName, pageOf, refOf, splitName } from '../api/assets';
import { ColumnDetailsDocument, type ColumnDetailsQuery } from '../api/generated';
import { useRead } from '../api/queries';
import { ProofButton } from '../governance/proof-button';
import { Owners, Tags } from '../labels/chips';
import { LabelEditor } from '../labels/label-editor';
import { useRoute } from '../shell/route';
import { formatCount } from '../ui/format';
import { Crosshair, X } from '../ui/icons';
import { AssetName } from '../ui/marks';
import { Empty, Loaded } from '../ui/states';
import { computationOf, describeEdge, EDGE_KINDS, kindOf } from './edge-kinds';
import { keyOf, nameOf, selecting, type View } from './view';

interface EdgesProps {
  title: string;
  graph: ColumnDetailsQuery['sources'];
  /** The end of each edge that is not the selected column. */
  far: 'from' | 'to';
  column: Asset;
  view: View;
}

interface Line {
  link: string;
  table: string;
  name: string;
  kind: string;
  title: string;
  expression: string | undefined;
}

function Edges({ title, graph, far, column, view }: EdgesProps): ReactNode {
  const route = useRoute();
  // Several jobs may say the same of one column.
  const lines = new Map<string, Line>();
  for (const edge of graph?.edges ?? []) {
    const [near, other] = far === 'from' ? [edge.to, edge.from] : [edge.from, edge.to];
    const isOwn = near.namespace === column.namespace && fullName(near) === fullName(column);
    if (!isOwn || other.__typename !== 'Column') continue;
    const { namespace, name, dataset } = other;
    const link = route.with(selecting(view, { table: keyOf({ namespace, name: dataset.name }), column: name }));
    const kind = EDGE_KINDS[kindOf(edge)].title + (edge.parsed ? ', parsed' : '');
    const [expression, table] = [computationOf(edge), splitName(dataset.name)[1]];
    lines.set(`${kind} ${link} ${expression}`, { link, table, name, kind, title: describeEdge(edge), expression });
  }
  const hidden = graph?.nodes.find(({ depth }) => depth === 0)?.hidden ?? 0;
  return (
    <div className="edges">
      <h3 className="eyebrow">{title}</h3>
      {lines.size === 0 && <p className="quiet small">No known column.</p>}
      {[...lines].map(([key, { link, table, name, kind, title: meaning, expression }]) => (
        <Fragment key={key}>
          <a href={link} title={meaning}>
            <span className="clip grow">
              <span className="quiet">{table}.</span>
              {name}
            </span>
            <span className="quiet small">{kind}</span>
          </a>
          {expression && <code className="expression">{expression}</code>}
        </Fragment>
      ))}
      {hidden > 0 && <p className="quiet small">And {formatCount(hidden)} more.</p>}
    </div>
  );
}

export function Inspector({ view, selected }: { view: View; selected: NonNullable<View['selected']> }): ReactNode {
  const route = useRoute();
  const { asOf, environment } = view;
  const { namespace, name: dataset } = nameOf(selected.table);
  const found = useRead(
    ColumnDetailsDocument,
    { namespace, dataset, name: selected.column, asOf, environment },
    { keep: true },
  );
  return (
    <section className="inspector" aria-label="Selected column">
      <Loaded from={found}>
        {({ column, sources, targets }) =>
          column ? (
            <>
              <div className="stack tight">
                <h2>
                  <AssetName asset={column} />
                </h2>
                <div className="row wrap small">
                  {column.type && <code className="bare quiet">{column.type}</code>}
                  <Tags
                    asset={column}
                    tags={column.tags}
                    possible={column.possibleTags}
                    blocks={column.blocks}
                    ruledOut={column.ruledOut}
                    asOf={asOf}
                  />
                  <Owners owners={column.owners} />
                </div>
                {column.description && <p className="quiet small clamped">{column.description}</p>}
                <div className="row wrap commands">
                  {asOf === undefined && <LabelEditor asset={column} />}
                  <a className="button" href={pageOf(column, 'impact')}>
                    <Crosshair />
                    Impact
                  </a>
                  <ProofButton of={{ asset: refOf(column) }} name={fullName(column)} asOf={asOf} />
                </div>
              </div>
              <Edges title="Made from" graph={sources} far="from" column={column} view={view} />
              <Edges title="Feeds" graph={targets} far="to" column={column} view={view} />
            </>
          ) : (
            <Empty>
              {dataset} {asOf ? 'had' : 'has'} no column {selected.column}.
            </Empty>
          )
        }
      </Loaded>
      <a className="icon-button close" href={route.with(selecting(view, undefined))} aria-label="Clear the selection">
        <X />
      </a>
    </section>
  );
}
