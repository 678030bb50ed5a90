import { Neo4jError } from 'neo4j-driver';
import { TimedOut } from '../../base/errors.js';
import type { Cypher, Database, Parameters } from './database.js';
import type { Statement } from './statements.js';

/** Reads that Neo4j itself stops when their time is up, so that none is left running. */
export class TimeLimit implements Cypher {
  private readonly end: number;

  /** The scope `each` gives every statement the whole time, for a reader that lives as long as a subscription. */
  constructor(
    private readonly database: Database,
    private readonly seconds: number,
    private readonly scope: 'each' | 'all',
  ) {
    this.end = performance.now() + seconds * 1000;
  }

  async run<Row>(statement: Statement<Row>, parameters?: Parameters): Promise<Row[]> {
    const left = this.scope === 'each' ? this.seconds * 1000 : this.end - performance.now();
    if (left <= 0) throw this.refusal();
    try {
      return await this.database.run(statement, parameters, left);
    } catch (error) {
      throw error instanceof Neo4jError && error.code.includes('TimedOut') ? this.refusal() : error;
    }
  }

  private refusal(): TimedOut {
    return new TimedOut(`The query took longer than the limit of ${this.seconds} s. Ask for less at once.`);
  }
}
