import { Model } from './estate/model.js';
import { REPORT_LABELS, reportTables } from './estate/questions.js';
import { Stack } from './servers/stack.js';
import { figure } from './timing.js';
import { firstNight, warmUp } from './workloads/ingest.js';

/** One server with one estate on it, and what has been done to it so far. Every workload takes one. */
export class Trial {
  /** How many nights have been sent. */
  nights = 0;
  /** A second trial, which takes turns with this one. */
  control;
  /** The Kafka topic that its server reads, if any. */
  topic;
  #peer;

  constructor({ section, options, results, tables = options.tables }, { stack, peer }) {
    Object.assign(this, { section, options, results, tables, stack });
    this.#peer = peer;
    this.model = new Model(tables);
    this.tablesByOwner = new Map([[REPORT_LABELS.owner, reportTables(this.model)]]);
  }

  /** On a fresh Headwater, which is removed afterwards. */
  static onHeadwater(plan, use, name = plan.section) {
    const { profileFolder: folder } = plan.options;
    return Stack.with(
      { profile: folder && { folder, name }, checkout: plan.checkout, settings: plan.settings },
      (stack) => use(new Trial(plan, { stack })),
    );
  }

  /** The same, with a control that has the base estate's size. It runs the build in `controlCheckout`, if the plan has one. */
  static withControl(plan, use) {
    const beside = (trial) => (control) => use(Object.assign(trial, { control }));
    const base = { ...plan, tables: plan.options.tables, checkout: plan.controlCheckout };
    return Trial.onHeadwater(plan, (trial) => Trial.onHeadwater(base, beside(trial), `${plan.section}-control`));
  }

  get server() {
    return this.#peer ?? this.stack.headwater;
  }

  get isPeer() {
    return this.#peer !== undefined;
  }

  get bare() {
    return this.stack.bare;
  }

  /** Warms up and sends the first night, which is a result only if `measured` and asked for. `earlier` are more samples. */
  async load({ measured, earlier = [] }) {
    const timed = this.options.workloads.includes('first-night');
    console.error(`${this.section}: warming up, then loading ${this.tables} tables`);
    await warmUp(this);
    const rate = await firstNight(this, timed);
    const figures = { rate: figure('events/s', [...earlier, rate]) };
    if (measured && timed) this.results.record(this.section, 'first-night', { figures });
    return rate;
  }

  /** A workload that fails leaves a problem in place of its figures, and the others go on. */
  async measure(name, workload) {
    try {
      this.results.record(this.section, name, { figures: await workload(this) });
    } catch (error) {
      if (this.stack && !this.results.closed) console.error(this.stack.log);
      this.results.record(this.section, name, { problem: error.message });
    }
  }

  /** Has another take turns with this one, or none, for the length of some work. */
  async beside(control, work) {
    const usual = this.control;
    this.control = control;
    try {
      return await work();
    } finally {
      this.control = usual;
    }
  }

  /** Those that were asked for, in the order given here. */
  async measureChosen(workloads) {
    for (const [name, workload] of Object.entries(workloads)) {
      if (this.options.workloads.includes(name)) await this.measure(name, workload);
    }
  }
}
