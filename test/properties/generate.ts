// Seeded histories. A step is a fact in the notation of support/facts.ts, or a command.
// Commands are dated by receipt, so time runs in eras: command n opens era n, and minute 1000 n + m is just after it.
import { estate, MASKED, NS, OWNERS, TAGS } from './estate.js';
import { random } from './random.js';

export const ERA = 1000;

// Each history uses about half of these, so that no feature always hides another.
const FEATURES =
  'labels schemas drift snapshots lifecycle links spellings structs parents spark streams explicit habits rows policy'.split(
    ' ',
  );
const SHAPES = [
  ...Array.from({ length: 4 }, () => 'COMPLETE'),
  ...Array.from({ length: 4 }, () => 'START COMPLETE'),
  'START RUNNING COMPLETE',
  'START RUNNING RUNNING',
  'START COMPLETE OTHER',
  'START FAIL',
  'START ABORT',
  'START',
  'START COMPLETE FAIL',
  'FAIL COMPLETE',
  'COMPLETE COMPLETE',
];

const OVERWRITE = { lifecycleStateChange: { lifecycleStateChange: 'OVERWRITE' } };
const built = (materialized) => ({ dbt_model: { config: { materialized } } });
/** What an output may say of the rows that were there. */
const WRITES = [
  {},
  OVERWRITE,
  { ...OVERWRITE, subset: { outputCondition: { type: 'partition', partitions: [] } } },
  built('table'),
  built('incremental'),
  built('incremental'),
];

const withoutEmpty = (object) =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value && Object.keys(value).length > 0));

function author(r, uses, scheme) {
  const e = estate(r, uses, scheme);
  let runs = 0;

  function habit() {
    const [inputs, outputs] = [
      r.some(e.datasets, r.chance(0.1) ? 0 : 1, 2),
      r.some(e.datasets, 1, r.chance(0.25) ? 2 : 1),
    ];
    return { inputs, outputs: r.chance(0.1) ? [] : outputs };
  }
  const withLineage = (work) => ({
    ...work,
    writes: Object.fromEntries(work.outputs.map((name) => [name, uses('rows') ? r.pick(WRITES) : {}])),
    rules: Object.fromEntries(
      work.outputs.map((name) => [name, r.chance(0.75) ? e.columnLineage(work.inputs, name) : []]),
    ),
  });
  const jobs = r.times(2, 4, (i) => ({
    name: `j${i}`,
    work: withLineage(habit()),
    child: uses('parents') && r.chance(0.7),
    spark: uses('spark') && r.chance(0.6),
    streaming: uses('streams') && r.chance(0.4),
  }));

  /** Mostly what the job did last time. */
  function nextWork(job, restless) {
    const changes = r.chance(uses('habits') ? restless / 3 : restless);
    if (changes) job.work = withLineage(r.chance(0.3) ? habit() : { ...habit(), outputs: job.work.outputs });
    return job.work;
  }

  /** What one event says of the work: all of it, or some. */
  function telling({ inputs, outputs, rules, writes }, share) {
    const [read, written] = [inputs, outputs].map((names) => names.filter(() => r.chance(share)));
    const as = Object.fromEntries([...read, ...written].map((name) => [name, e.spelled(name)]));
    const each = (make) => withoutEmpty(Object.fromEntries(Object.keys(as).map((name) => [as[name], make(name)])));
    return {
      flow: `${read.map((name) => as[name]).join(' ')} -> ${written.map((name) => as[name]).join(' ')}`,
      ...withoutEmpty({
        cols: written
          .flatMap((name) => (r.chance(0.85) ? rules[name] : []).map((rule) => `${as[name]}.${rule}`))
          .join('; '),
        schema: each((name) => uses('schemas') && r.chance(0.6) && e.schema(name)),
        facets: each((name) => ({ ...e.datasetFacets(name, 0.2), ...(written.includes(name) && writes[name]) })),
      }),
    };
  }

  /** With habits, a job mostly says word for word what it said before, which the server files another way. */
  function retelling(work, type, share) {
    if (!uses('habits') || r.chance(0.1)) return telling(work, share);
    work.told ??= {};
    const kind = type === 'COMPLETE' ? type : 'START';
    if (!work.told[kind] || r.chance(0.05)) work.told[kind] = telling(work, share);
    return work.told[kind];
  }

  function explicitLineage({ inputs, outputs }) {
    const item = (name, more) => ({ namespace: NS, name, type: 'DATASET', ...more });
    const entries = outputs.map((output) => {
      const sources = r.some(inputs, 0, 2);
      const fields = sources
        .slice(0, r.between(0, 1))
        .map((name) => [e.field(output), { inputs: [item(name, { field: e.field(name) })] }]);
      return item(output, {
        inputs: sources.map((name) => item(name)),
        ...withoutEmpty({ fields: Object.fromEntries(fields) }),
      });
    });
    return entries.length > 0 && { entries };
  }

  function run(job, clock, { parent, restless = 0.4 } = {}) {
    const work = nextWork(job, restless);
    const jobType = {
      processingType: job.streaming ? 'STREAMING' : 'BATCH',
      integration: job.spark ? 'SPARK' : 'OTHER',
    };
    const common = { job: job.spark && parent ? `${job.name}_plan${r.between(1, 2)}` : job.name, run: `r${++runs}` };
    const lineage = uses('explicit') && r.chance(0.2) && explicitLineage(work);
    const share = r.pick([1, 1, 0.6]);
    return r
      .pick(SHAPES)
      .split(' ')
      .map((type) => ({
        type,
        minute: clock(),
        ...common,
        ...retelling(work, type, share),
        ...withoutEmpty({
          parent: r.chance(0.9) && parent,
          runFacets: r.chance(0.04) && { extractionError: { totalTasks: 2, failedTasks: 1, errors: [] } },
          jobFacets: withoutEmpty({
            jobType: (job.spark || job.streaming) && jobType,
            lineage,
            ...e.labelFacets(undefined, 0.05),
          }),
        }),
      }));
  }

  function lifecycle(clock, parent) {
    const [name, old] = r.some(e.datasets, 2, 2);
    const change = r.chance(0.6)
      ? { lifecycleStateChange: 'DROP' }
      : { lifecycleStateChange: 'RENAME', previousIdentifier: { namespace: NS, name: old } };
    const common = {
      job: 'ddl',
      run: `r${++runs}`,
      flow: `-> ${name}`,
      facets: { [name]: { lifecycleStateChange: change } },
    };
    return r
      .pick(SHAPES)
      .split(' ')
      .map((type) => ({ type, minute: clock(), ...common, ...(parent && { parent }) }));
  }

  /** A parent run, which may send no events or never end, and its children. */
  function application(clock, children, restless) {
    const parent = [r.chance(0.85) ? 'app' : 'dag', `r${++runs}`];
    const own = (type) => (type ? [{ type, minute: clock(), job: parent[0], run: parent[1], flow: '' }] : []);
    const silent = r.chance(0.2);
    const child = () =>
      uses('lifecycle') && r.chance(0.2)
        ? lifecycle(clock, parent)
        : run(r.pick(children), clock, { parent, restless });
    return [
      ...own(!silent && 'START'),
      ...r.times(1, 3, child).flat(),
      ...own(!silent && r.pick(['COMPLETE', 'COMPLETE', 'COMPLETE', 'COMPLETE', 'FAIL', undefined])),
    ];
  }

  function snapshot(clock) {
    const nullable = (field) => (r.chance(0.3) ? { ...field, nullable: r.chance(0.7) } : field);
    const schema = Object.fromEntries(
      r.some(e.datasets, 1, 4).map((name) => [e.spelled(name), e.schema(name).map(nullable)]),
    );
    const complete = r.chance(0.3) && { complete: r.chance(0.5) ? {} : { prefix: r.pick(e.datasets) } };
    return [{ type: 'snapshot', minute: clock(), source: r.pick(['scan', 'scan', 'probe']), schema, ...complete }];
  }

  function datasetEvent(clock) {
    const name = r.pick(e.datasets);
    const schema = uses('schemas') && r.chance(0.7) && { [name]: e.schema(name) };
    return [
      {
        type: 'dataset',
        minute: clock(),
        name,
        ...withoutEmpty({ schema, facets: withoutEmpty({ [name]: e.datasetFacets(name, 0.7) }) }),
      },
    ];
  }

  /** A few facts that belong together. */
  function episode(clock, among = jobs, restless = 0.4) {
    const job = r.pick(among);
    if (uses('snapshots') && r.chance(0.15)) return snapshot(clock);
    if (uses('lifecycle') && r.chance(0.12)) return lifecycle(clock);
    if (r.chance(0.12)) return datasetEvent(clock);
    if (r.chance(0.07)) {
      return [{ type: 'job', minute: clock(), job: job.name, ...telling(nextWork(job, restless), 1) }];
    }
    if ((job.child || job.spark) && r.chance(0.9)) return application(clock, [job, job, r.pick(among)], restless);
    return run(job, clock, { restless });
  }

  /** It defines one tag, which mostly changes at a mask, and declares it on one column by pattern. */
  function policy(dataset) {
    const rule = {
      retained: r.pick([true, false, undefined]),
      crossesIndirect: r.chance(0.3),
      ...(r.chance(0.7) && { maskedAs: MASKED }),
    };
    return { command: 'policyApply', tag: TAGS[2], rule, dataset, column: r.pick(['x', 'y']) };
  }

  function command(earlier) {
    const asset = () => (r.chance(0.75) ? e.column() : r.pick(e.datasets));
    const undo = (name, command) => {
      const done = earlier.filter((one) => one.command === name);
      return done.length > 0 && { ...r.pick(done), command, transformations: undefined };
    };
    const [dataset, other] = r.some(e.datasets, 2, 2);
    const transformations = r.pick([undefined, [{ type: 'DIRECT', masking: true }], [{ type: 'INDIRECT' }]]);
    const merge = undo('datasetsMerge');
    const choices = [
      ...r.times(3, 3, () => ({ command: 'tagsAdd', asset: asset(), label: r.pick(TAGS) })),
      ...r.times(2, 2, () => ({ command: 'ownersAdd', asset: asset(), label: r.pick(OWNERS) })),
      { command: 'tagsBlock', asset: e.column(), label: r.pick(TAGS) },
      // The model knows inputs by dataset and the server by name, which differ only where names are linked.
      !uses('links') && !scheme && { command: 'tagsRuleOut', asset: asset(), label: r.pick(TAGS) },
      undo('tagsRuleOut', 'tagsUnblock'),
      ...r.times(2, 2, () => uses('rows') && { command: 'tagsRelease', asset: r.chance(0.5) ? e.column() : dataset }),
      ...r.times(4, 4, () => uses('policy') && policy(dataset)),
      undo('tagsAdd', 'tagsRemove'),
      undo('tagsBlock', 'tagsUnblock'),
      undo('ownersAdd', 'ownersRemove'),
      undo('edgeDeclare', 'edgeWithdraw'),
      {
        command: 'tagDefine',
        name: r.pick(TAGS.slice(1)),
        flow: r.pick(['DOWNSTREAM', 'UPSTREAM', 'UPSTREAM', 'NONE']),
        crossesMasking: r.chance(0.5),
        crossesIndirect: r.chance(0.5),
      },
      { command: 'jobRetire', job: r.pick([...jobs.map(({ name }) => name), 'app']) },
      r.chance(0.6)
        ? { command: 'edgeDeclare', from: e.column(), to: e.column(), transformations }
        : { command: 'edgeDeclare', from: dataset, to: other },
      uses('links') && { command: 'datasetsMerge', dataset, into: other },
      uses('links') && {
        command: 'datasetsUnlink',
        ...r.pick([
          { dataset: 'p', from: 'a' },
          { dataset: 'b', from: 'q' },
        ]),
      },
      merge && { command: 'datasetsUnlink', dataset: merge.dataset, from: merge.into },
      ...r.times(
        5,
        5,
        () =>
          e.renames.length > 0 && { command: r.pick(['renameConfirm', 'renameReject']), column: r.pick(e.renames).to },
      ),
    ];
    return r.pick(choices.filter(Boolean));
  }

  /** A verdict shows only where something is declared on the old name, which chance alone seldom arranges. */
  const reviews = () =>
    r.some(e.renames, 1, 2).flatMap(({ from, to }) => [
      { command: r.pick(['tagsAdd', 'tagsAdd', 'tagsBlock']), asset: from, label: 'pii' },
      { command: r.pick(['renameConfirm', 'renameReject']), column: to },
    ]);

  return { jobs, episode, command, reviews };
}

/** With `long`, one job runs well over a hundred times. */
export function history(seed, { long = false } = {}) {
  const r = random(seed);
  const features = FEATURES.filter((feature) =>
    r.chance(['labels', 'schemas', 'drift', 'rows'].includes(feature) ? 0.8 : 0.5),
  );
  // It draws on a sequence of its own, so that a history without it is the same on any platform.
  const scheme = random(`platform ${seed}`).pick([undefined, 's3', 'snowflake']);
  const { jobs, episode, command, reviews } = author(r, (feature) => features.includes(feature), scheme);
  const eras = r.between(2, 10);

  /** Each call gives the same minute or a later one. A few runs last into a later era. */
  const clockFrom = (minute) => () => {
    const era = Math.floor(minute / ERA);
    minute = era < eras && r.chance(0.02) ? r.between(era + 1, eras) * ERA + 1 : minute + r.pick([0, 0, 1, 1, 2]);
    return minute;
  };
  const pace = features.includes('habits') ? 3 : 1;
  const steps = long
    ? r.times(170, 200, (i) => episode(clockFrom(1 + i * 3), r.chance(0.9) ? [jobs[0]] : jobs, 0.1)).flat()
    : r.times(5, pace > 1 ? 30 : 14, (i) => episode(clockFrom(r.between(1 + (pace - 1) * i, 2 + pace * i)))).flat();
  for (let era = 1; era <= eras; era++) {
    steps.push({ ...command(steps), minute: era * ERA });
    if (r.chance(0.4)) steps.push(...episode(clockFrom(era * ERA + 1)));
  }
  for (const [i, step] of reviews().entries()) steps.push({ ...step, minute: (eras + 1 + i) * ERA });
  return steps.map((step, id) => ({ id, scheme, ...step }));
}
