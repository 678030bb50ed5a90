import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus, release, totalmem, type } from 'node:os';
import { dirname } from 'node:path';
import { NEO4J_VERSION } from '../../dist/src/store/neo4j/embedded/distribution.js';
import { memorySettings } from '../../dist/src/store/neo4j/embedded/memory.js';
import { formatFigure } from './format.js';

function hardware() {
  const machine = `${cpus().length} cores of ${cpus()[0]?.model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  const neo4j = `Neo4j ${NEO4J_VERSION} with a page cache of ${memorySettings().pageCache} MB`;
  return `${machine}, ${type()} ${release()}, Node ${process.versions.node}, ${neo4j}`;
}

/** What each workload gave, by `section/workload`: its figures, or a problem. This run's replace saved ones. */
export class Results {
  hardware = hardware();
  entries = new Map();
  /** Set once the run is interrupted, since what fails from then on is no result. */
  closed = false;
  #fresh = new Set();
  #file;

  constructor({ tables, json, saved }) {
    this.tables = tables;
    this.#file = json;
    for (const file of saved) {
      const earlier = JSON.parse(readFileSync(file, 'utf8'));
      if (earlier.tables !== tables) throw new Error(`${file} is for ${earlier.tables} tables, not ${tables}.`);
      for (const [key, entry] of Object.entries(earlier.entries)) this.entries.set(key, entry);
    }
  }

  record(section, workload, outcome) {
    if (this.closed) return;
    const key = `${section}/${workload}`;
    this.entries.set(key, { ...outcome, at: new Date().toISOString(), hardware: this.hardware });
    this.#fresh.add(key);
    const figures = Object.entries(outcome.figures ?? {}).map(([name, figure]) => `${name} ${formatFigure(figure)}`);
    console.error(`${key}: ${outcome.problem === undefined ? figures.join(', ') : `FAILED: ${outcome.problem}`}`);
    this.save();
  }

  forget(section, workload) {
    this.entries.delete(`${section}/${workload}`);
  }

  /** By `section/workload/figure`. Undefined if that workload has not run. */
  find(path) {
    const [section, workload, name] = path.split('/');
    const key = `${section}/${workload}`;
    const entry = this.entries.get(key);
    return entry && { figure: entry.figures?.[name], saved: !this.#fresh.has(key) };
  }

  problems() {
    return [...this.entries].flatMap(([key, { problem }]) => (problem === undefined ? [] : [`${key}: ${problem}`]));
  }

  save() {
    if (!this.#file) return;
    mkdirSync(dirname(this.#file), { recursive: true });
    const content = { tables: this.tables, entries: Object.fromEntries(this.entries) };
    writeFileSync(this.#file, `${JSON.stringify(content, null, 2)}\n`);
  }
}
