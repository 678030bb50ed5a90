// What is declared for each asset at a proof's time: the labels that start there, and those that are stopped there.
import type { ProofAsset, ProofDeclaration } from './format.js';
import { addTo, earliest, grouped } from './json.js';
import { isFieldOf } from './names.js';
import type { Span } from './span.js';

export type Sort = 'tag' | 'owner' | 'possible';

/** All that the derivation needs of a declaration. */
export type DeclarationInput = Pick<ProofDeclaration, 'kind' | 'name' | 'asset' | 'since' | 'until' | 'covers'>;

export interface Grant extends Pick<ProofDeclaration, 'kind' | 'name'> {
  declaration: number;
  /** The distance is 0 for a declaration on the asset itself, and more for one on its struct or a former name. */
  distance: number;
  renamed?: true;
}

function depthOf({ column = '' }: ProofAsset): number {
  return column.split('.').length;
}

export class Grants {
  private readonly onColumns = new Map<number, Grant[]>();
  private readonly onDatasets = new Map<number, Grant[]>();

  constructor(
    private readonly assets: readonly ProofAsset[],
    declarations: readonly DeclarationInput[],
    span: Span,
  ) {
    const dotted = [...assets.entries()].filter(([, { column }]) => column?.includes('.'));
    const nested = grouped(dotted, ([, { dataset }]) => dataset);
    for (const [declaration, { kind, name, asset, covers = [], ...period }] of declarations.entries()) {
      if (!span.endsIn(period)) continue;
      const origin = assets[asset] as ProofAsset;
      const { dataset, column } = origin;
      const grant = { kind, name, declaration, distance: 0 };
      if (column === undefined) {
        addTo(this.onDatasets, dataset, grant);
        continue;
      }
      addTo(this.onColumns, asset, grant);
      const fields = (kind === 'tag' ? (nested.get(dataset) ?? []) : [])
        .filter(([, field]) => isFieldOf(column, field.column ?? ''))
        .map(([field]) => ({ asset: field, renamed: undefined }));
      for (const { asset: covered, renamed } of [...fields, ...covers]) {
        const distance = renamed ?? depthOf(assets[covered] as ProofAsset) - depthOf(origin);
        addTo(this.onColumns, covered, { ...grant, distance, renamed: renamed === undefined ? undefined : true });
      }
    }
  }

  /** The labels that start at an asset. A nearer block cancels a tag, and a nearer owner replaces an owner. */
  startingAt(asset: number): Grant[] {
    const { own, inherited } = this.around(asset);
    const nearest = (kind: string, name?: string): number =>
      earliest(own.flatMap((one) => (one.kind === kind && (name ?? one.name) === one.name ? one.distance : [])));
    const tags = own.filter(({ kind, name, distance }) => kind === 'tag' && distance <= nearest('block', name));
    const owners = own.filter(({ kind, distance }) => kind === 'owner' && distance === nearest('owner'));
    const fromDataset = inherited.filter(({ kind }) => kind === 'tag' || (kind === 'owner' && owners.length === 0));
    return [...tags, ...owners, ...fromDataset];
  }

  /** A block stops a tag, certain or possible. A rule-out stops a possible one, and an owner stops other owners. */
  stops(asset: number, sort: Sort, label: string): boolean {
    const { own, inherited } = this.around(asset);
    const has = (grants: readonly Grant[], kind: string): boolean =>
      grants.some((one) => one.kind === kind && (kind === 'owner' || one.name === label));
    if (sort === 'owner') return has(own, 'owner') || has(inherited, 'owner');
    return has(own, 'block') || (sort === 'possible' && (has(own, 'ruleOut') || has(inherited, 'ruleOut')));
  }

  private around(asset: number): { own: Grant[]; inherited: Grant[] } {
    const { dataset, column } = this.assets[asset] as ProofAsset;
    const onDataset = this.onDatasets.get(dataset) ?? [];
    return column === undefined
      ? { own: onDataset, inherited: [] }
      : { own: this.onColumns.get(asset) ?? [], inherited: onDataset };
  }
}
