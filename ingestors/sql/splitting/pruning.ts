// Removes unwanted statements from a block, and prints what is left as SQL.
import { type Dialect, isTsql } from '../syntax/dialects.js';
import { type Clause, type Statement, sourceOf } from '../syntax/words.js';

function isWhole({ body }: Clause, original: Clause | undefined): boolean {
  return body.length === original?.body.length && body.every((each, index) => each === original.body[index]);
}

const cut = new WeakSet<Statement>();

/** `kept` has each statement that stays, together with all the blocks that enclose it. */
export function pruned(statement: Statement, kept: ReadonlySet<Statement>): Statement {
  const { block } = statement;
  if (!block) return statement;
  const all = block.clauses.map((clause) => ({
    ...clause,
    body: clause.body.filter((each) => kept.has(each)).map((each) => pruned(each, kept)),
  }));
  if (all.every((clause, index) => isWhole(clause, block.clauses[index]))) return statement;
  const clauses = all.filter(({ head, body }) => body.length > 0 || head.outline !== 'ELSE ');
  const result = { ...statement, block: { ...block, clauses } };
  cut.add(result);
  return result;
}

function quoted(text: string, { name }: Dialect): string {
  if (!text.includes('$$')) return `$$${text}\n$$`;
  if (name === 'snowflake') return `'${text.replace(/['\\]/g, '$&$&')}'`;
  let tag = '$body$';
  for (let number = 1; text.includes(tag); number++) tag = `$body${number}$`;
  return `${tag}${text}\n${tag}`;
}

/** The statement's text as it was written, without the statements that were pruned. */
export function textOf(statement: Statement, dialect: Dialect): string {
  const { block, tokens } = statement;
  if (!block || !cut.has(statement)) return sourceOf(tokens);
  const clauses = block.clauses.map(({ role, head, body }) => {
    const text = body.map((each) => `${spaced(textOf(each, dialect))};`).join('');
    const needsOne = isTsql(dialect)
      ? role === 'branch' || role === 'loop'
      : /^(?:DECLARE \S+ HANDLER|CREATE) /.test(head.outline) && !head.outline.endsWith(' ( ');
    if (block.quoted) return `${spaced(sourceOf(head.tokens))} ${quoted(text, dialect)}`;
    return spaced(sourceOf(head.tokens)) + (text || (needsOne ? ' BEGIN END;' : ''));
  });
  return (clauses.join('') + spaced(sourceOf(block.tail))).replace(/;$/, '');
}

function spaced(text: string): string {
  return /^\S/.test(text) ? ` ${text}` : text;
}

/** Prints statements as one script. In T-SQL a routine lasts to the end of its batch, so GO follows each one. */
export function scriptOf(statements: readonly Statement[], dialect: Dialect): string {
  const texts = statements.map((statement) => {
    const text = `${textOf(statement, dialect).trim()};`;
    return isTsql(dialect) && statement.block?.clauses[0]?.role === 'routine' ? `${text}\nGO` : text;
  });
  return texts.join('\n');
}
