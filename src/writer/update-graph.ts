import { derive } from '../apply/derive/index.js';
import { isRegrouped } from '../apply/derive/revise-datasets.js';
import {
  additionsFirst,
  type Labelling,
  labelDiffEntries,
  loadLabellings,
  successionEntries,
} from '../apply/feed/label-changes.js';
import { lineageEntry, schemaEntries } from '../apply/feed/structure-changes.js';
import { causeOf, type Step } from '../apply/graph/step.js';
import { Views } from '../apply/graph/views.js';
import { AssetWriter } from '../apply/graph/write-assets.js';
import { EdgeWriter } from '../apply/graph/write-edges.js';
import { applySqlLineage } from '../apply/parsing/apply.js';
import { DirtySet } from '../apply/propagation/dirty-set.js';
import { propagate } from '../apply/propagation/index.js';
import { indexBy, isDefined, mapAll, unique } from '../base/collections.js';
import type { Bundle } from '../model/feed/entries.js';

/** Derives, writes and propagates all that follows from a step's facts. Returns what the feed should say of it. */
export async function updateGraph(step: Step, views: Views = new Views(step)): Promise<Bundle[]> {
  await applySqlLineage(step, views);
  if (step.isIdle) return [];
  const { cypher } = step;
  const derivation = await derive(step, views);
  // A merged or split dataset has new nodes, so its labels are compared with those of the datasets that it was.
  const regrouped = derivation.datasets.filter(isRegrouped);
  const formerKeys = unique(regrouped.flatMap(({ predecessors }) => predecessors.map(({ dataset }) => dataset.key)));
  const former = indexBy(await loadLabellings(cypher, formerKeys), ({ key }) => key);

  const dirty = new DirtySet();
  const assets = new AssetWriter(step, views, dirty);
  await assets.write(derivation);
  const rewirings = await new EdgeWriter(step, dirty).write(derivation);
  await assets.deleteVanished();
  const labelDiff = await propagate(step, dirty);
  for (const revision of derivation.datasets) step.touched.noteRevision(revision);
  for (const inflow of derivation.incoming) step.touched.noteIncomingEdges(inflow);
  for (const key of labelDiff.byAsset.keys()) step.touched.assets.add(key);

  const current = indexBy(
    await loadLabellings(
      cypher,
      regrouped.map(({ key }) => key),
    ),
    ({ key }) => key,
  );
  const successions = regrouped.flatMap(({ key, predecessors, causes }) => {
    const befores = predecessors.map(({ dataset }) => former.get(dataset.key)).filter(isDefined);
    return successionEntries(current.get(key) as Labelling, befores, causeOf(causes, 'identity'));
  });
  step.clearStale();
  return [
    ...derivation.datasets.flatMap(schemaEntries),
    ...(await mapAll(rewirings, (rewiring) => lineageEntry(views, rewiring))),
    ...additionsFirst([...successions, ...(await labelDiffEntries(cypher, labelDiff, new Set(current.keys())))]),
  ];
}
