// Snowflake's external stages. Where the files define one, it stands for its URL.
import { endsAlike } from '../../sql/analysis/catalog.js';
import { statementsOf } from '../../sql/splitting/index.js';
import { stageAt, stageParts } from '../../sql/statements/exports-and-loads.js';
import type { Dialect } from '../../sql/syntax/dialects.js';
import { nameAfter } from '../../sql/syntax/statement-kinds.js';
import type { Token } from '../../sql/syntax/tokens.js';
import { type Statement, statementOf } from '../../sql/syntax/words.js';
import type { SqlFile } from './read.js';

const CREATES_STAGE = /^CREATE (?:OR (?:REPLACE|ALTER) )?(?:TEMP |TEMPORARY )?STAGE (?:IF NOT EXISTS )?/;

export class Stages {
  private readonly stages: { name: string[]; url?: string }[];

  constructor(files: readonly SqlFile[], dialect: Dialect) {
    const defining = files.filter(({ text }) => dialect.name === 'snowflake' && /\bstage\b/i.test(text));
    this.stages = defining
      .flatMap(({ text }) => statementsOf(text, dialect))
      .flatMap((statement) => {
        const [name, { tokens }] = [nameAfter(statement, CREATES_STAGE), statement];
        const url = tokens.find((_, at) => tokens[at - 2]?.word === 'URL' && tokens[at - 1]?.word === '=')?.text;
        return name ? [{ name: name.map((part) => part.name), url }] : [];
      });
  }

  /** Replaces the stages in a COPY with their URLs, so that the server can follow it without the defining file. */
  resolve(statement: Statement): Statement {
    if (this.stages.length === 0 || !statement.outline.startsWith('COPY ')) return statement;
    const tokens: Token[] = [];
    for (let at = 0; at < statement.tokens.length; at++) {
      const [token, stage] = [statement.tokens[at] as Token, stageAt(statement.tokens, at)];
      const text = stage && this.urlOf(stage.text);
      tokens.push(
        text ? { ...token, type: 'STRING', word: "'", text, source: ` '${text.replaceAll("'", "''")}'` } : token,
      );
      if (text) at = stage.end - 1;
    }
    return statementOf(tokens);
  }

  private urlOf(text: string): string | undefined {
    const parts = stageParts(text).map(({ name }) => name);
    const [url, ...others] = new Set(this.stages.filter(({ name }) => endsAlike(name, parts)).map((one) => one.url));
    return url && others.length === 0 ? url.replace(/\/$/, '') + (/\/.*/s.exec(text)?.[0] ?? '') : undefined;
  }
}
