import { mapAll } from '../../base/collections.js';
import { keyOf } from '../../base/digest.js';
import { LIMITS } from '../../base/limits.js';
import { listed } from '../../base/text.js';
import { canonical } from '../../model/facts/content.js';
import type { MutationSyncResultsRecordArgs } from '../../model/generated.js';
import type { Target } from '../../model/graph/target.js';
import { checkList, filledText, known } from '../checks.js';
import type { AssetsMutation } from '../definition.js';
import { auditOf, datasetAt, distinct } from '../targets.js';

interface SyncResult {
  dataset: Target;
  role: string;
  message: string;
}

interface SyncResults {
  warehouse: string;
  results: SyncResult[];
  /** The datasets of these results and of the last ones, whose findings may close. */
  assets: Target[];
}

const lastResultsKey = (warehouse: string): string => keyOf('sync results', warehouse);

export const syncResultsRecord: AssetsMutation<MutationSyncResultsRecordArgs, SyncResults> = {
  roles: ['PRODUCER', 'STEWARD'],
  async prepare(reader, input) {
    const warehouse = filledText(input.warehouse, ['warehouse'], LIMITS.labelLength);
    if (input.results.length > 0) checkList(input.results, LIMITS.assetsPerCommand, ['results']);
    const results = await mapAll(input.results.entries(), async ([index, { dataset, role, readable }]) => {
      const at = (name: string): string[] => ['results', String(index), name];
      const who = filledText(role, at('role'), LIMITS.labelLength);
      const message = `${who} can read ${filledText(listed(readable), at('readable'))}. Run \`headwater sync apply\`.`;
      return { dataset: (await known(reader, { dataset }, at('dataset'))).target, role: who, message };
    });
    const last = (await reader.records.get<SyncResult[]>(lastResultsKey(warehouse))) ?? [];
    // A watching sync reports every minute, and the same report again would only fill the journal.
    if (canonical(last) === canonical(results)) return undefined;
    return { warehouse, results, assets: distinct([...last, ...results].map(({ dataset }) => dataset)) };
  },
  async apply({ warehouse, results, assets }, context) {
    const { step } = context;
    step.records.put(lastResultsKey(warehouse), results);
    for (const subject of await mapAll(assets, (target) => datasetAt(context, target))) {
      step.update(subject, { unenforced: subject.unenforced?.filter((one) => one.warehouse !== warehouse) });
      step.touched.toEvaluate.add(subject.dataset ?? subject.key);
    }
    for (const { dataset, role, message } of results) {
      const subject = await datasetAt(context, dataset);
      step.update(subject, { unenforced: [...(subject.unenforced ?? []), { warehouse, role, message }] });
    }
  },
  audit: auditOf,
  result: () => ({ named: [] }),
};
