// Explains each certain or possible label by one shortest chain from a declaration. Chains share edges where they can.
import { flatMapAll, getOrAdd, mapAll, required } from '../../base/collections.js';
import { assetKeyOf, isAnyColumnKey, isColumnKey, isNamedColumnKey } from '../../model/graph/state.js';
import { asCertain, asPossible, isPossible, type Label, labelOf } from '../../model/labels/labels.js';
import { edgeTypesOf, type PropagationRules } from '../../query/labels/definitions.js';
import { sourceSide } from '../../query/labels/fixed-point.js';
import { isLineageEdge, type LabelEdge, labelEdgesOn } from '../../query/labels/label-edges.js';
import { declaredOn, doubtedLabelsOf, labelsOf, possibleTagsOf } from '../../query/labels/labelling.js';
import { edgesOn, endOn, type ReadEdge } from '../../query/reader/edges.js';
import { liveColumnsOf } from '../../query/reader/find.js';
import type { Moment } from '../../query/reader/moment.js';
import { type Asset, isA, type Reader } from '../../query/reader/reader.js';

/** A label on a column, on a dataset as a whole, or on any column of a dataset. */
interface ChainNode {
  key: string;
  label: Label;
  /** The nodes that this label spreads to. */
  onward: { link: ChainNode; way: LabelEdge }[];
  /** The previous node on the shortest chain, and the way from there. */
  via?: { link: ChainNode; way: LabelEdge };
}

export interface Chains {
  /** The keys of the assets along the chains. */
  keys: string[];
  /** The edges of the chains, doubts included. */
  edges: ReadEdge[];
}

export class ChainFinder {
  private readonly links = new Map<string, ChainNode>();

  constructor(
    private readonly reader: Reader,
    private readonly rules: PropagationRules,
    private readonly moment: Moment,
  ) {}

  /** The assets must have been read for the finder's `moment`, which is one instant. */
  async explain(assets: readonly Asset[]): Promise<Chains> {
    const asked = new Set(assets.map(({ key }) => key));
    const wanted = await flatMapAll(assets, (asset) => this.linksOn(asset, asked));
    const reached = new Set(await this.originsOf(wanted));
    for (const from of reached) {
      for (const { link, way } of from.onward.filter((next) => !reached.has(next.link))) {
        link.via ??= { link: from, way };
        reached.add(link);
      }
    }
    const needed = new Set(
      wanted.map((link) => required(reached.has(link) ? link : undefined, `the origin of ${link.label}`)),
    );
    for (const { via } of needed) if (via) needed.add(via.link);
    return {
      keys: [...needed].map(({ key }) => assetKeyOf(key)),
      edges: [...needed].flatMap(({ via }) => (via && isLineageEdge(via.way) ? via.way : [])),
    };
  }

  private link(key: string, label: Label): ChainNode {
    return getOrAdd(this.links, `${label} ${key}`, () => ({ key, label, onward: [] }));
  }

  /** A dataset's label may come from a column. A column that is in the proof anyway is preferred. */
  private async linksOn(asset: Asset, asked: ReadonlySet<string>): Promise<ChainNode[]> {
    const [certain, possible] = await Promise.all([labelsOf(this.reader, asset), possibleTagsOf(this.reader, asset)]);
    return mapAll([...certain, ...possible.map((tag) => labelOf('possible', tag))], async (label) => {
      const isOwn = async (): Promise<boolean> =>
        isPossible(label) ? this.has(asset.key, label) : this.isDeclared(asset.key, label);
      if (!isA('dataset', asset) || (await isOwn())) return this.link(asset.key, label);
      const columns = await liveColumnsOf(this.reader, asset);
      const having = await flatMapAll(columns, async ({ key }) => ((await this.has(key, label)) ? [key] : []));
      return this.link(required(having.find((key) => asked.has(key)) ?? having[0], `a column with ${label}`), label);
    });
  }

  /** Walks back along everything that brings the labels, and returns the nodes where they are declared. */
  private async originsOf(wanted: readonly ChainNode[]): Promise<ChainNode[]> {
    const [seen, origins] = [new Set(wanted), [] as ChainNode[]];
    for (let level = [...seen]; level.length > 0; ) {
      const found = await mapAll(level, async (link) => ({
        link,
        sources: (await this.isDeclared(link.key, link.label)) ? undefined : await this.sourcesOf(link),
      }));
      level = [];
      for (const { link, sources } of found) {
        if (!sources) origins.push(link);
        for (const { way, key, label } of sources ?? []) {
          const source = this.link(key, label);
          source.onward.push({ link, way });
          if (!seen.has(source)) level.push(source);
          seen.add(source);
        }
      }
    }
    return origins;
  }

  private async sourcesOf({ key, label }: ChainNode): Promise<{ way: LabelEdge; key: string; label: Label }[]> {
    const { reader, rules, moment } = this;
    const side = sourceSide(rules, label);
    const isCertainColumn = !isPossible(label) && isNamedColumnKey(key);
    const types = edgeTypesOf(rules.routeOf(label).crosses);
    const waysOf = isCertainColumn ? edgesOn(reader, { side, types, moment }) : labelEdgesOn(reader, side, moment);
    const ways: LabelEdge[] = await waysOf(key);
    const tag = isPossible(label) ? asCertain(label) : label;
    const before = [tag, ...rules.unmasked(tag)].flatMap((one) => (isPossible(label) ? [one, asPossible(one)] : [one]));
    const sources = ways.flatMap((way) =>
      before
        .filter((one) => rules.across(one, way.carries, way.type === 'MAY_FEED').includes(label))
        .map((one) => ({ way, key: endOn(side, way), label: one })),
    );
    return flatMapAll(sources, async (source) => ((await this.has(source.key, source.label)) ? [source] : []));
  }

  private async isDeclared(key: string, label: Label): Promise<boolean> {
    if (isAnyColumnKey(key)) return false;
    return declaredOn(await this.reader.get(key, this.moment)).grants.some((grant) => grant.label === label);
  }

  /** Whether a node may have a label. It is true also for a node that stores none, whose sources must tell. */
  private async has(key: string, label: Label): Promise<boolean> {
    if (isAnyColumnKey(key) || !(isColumnKey(key) || isPossible(label))) return true;
    const asset = await this.reader.get(key, this.moment);
    return (await (isPossible(label) ? doubtedLabelsOf : labelsOf)(this.reader, asset)).includes(label);
  }
}
