// Tells the kind and the target of a statement from its words, without parsing it.
import { uniqueBy } from '../../../src/base/collections.js';
import type { Identifier } from './tree.js';
import { isName, nameFrom, outermost, type Statement } from './words.js';

const oneOf = (words: string): string => `(?:${words.trim().split(/\s+/).join('|').replaceAll('+', ' ')})`;

const MOVES_NOTHING = new RegExp(
  `^${oneOf(`ABORT ANALY[SZ]E ASSERT ATTACH BACKUP CHECKPOINT CLOSE CLUSTER COMMENT COMMIT DBCC DEALLOCATE DENY DESC DESCRIBE DETACH
    DISABLE DISCARD DROP ENABLE FLUSH FORCE+INSTALL GET+(?:CURRENT+|STACKED+)?DIAGNOSTICS GO GRANT INSTALL KILL LIST LISTEN
    LOCK LS MOVE MSCK NOTHING NOTIFY NULL OPTIMIZE PRAGMA PRINT RAISE RAISERROR REASSIGN RECONFIGURE REFRESH REINDEX RELEASE REMOVE RESET
    RESIGNAL REVERT REVOKE RM ROLLBACK SAVE SAVEPOINT SECURITY+LABEL SHOW SIGNAL START SUMMARIZE THROW TRUNCATE UNCACHE UNLISTEN UNLOCK
    UNSET UPDATE+STATISTICS USE VACUUM WAITFOR (?:COLLECT|COMPUTE)+STAT\\w* INVALIDATE ADD+(?:JAR|FILE) EXEC(?:UTE)?+AS`)} `,
);
const TRANSACTION =
  /^(?:BEGIN|END) (?:$|TRAN|WORK |ISOLATION |READ |DEFERRED |IMMEDIATE |EXCLUSIVE |DISTRIBUTED |NAME )/;
const MODIFIER =
  oneOf(`OR REPLACE ALTER ACCESS AGGREGATION API APPLICATION ASYMMETRIC AUTHENTICATION BITMAP CLUSTERED COLUMN COLUMNSTORE
  COMPUTE DATA DEFAULT ENCRYPTION EXTERNAL FILE FOREIGN FULLTEXT IMAGE MASKING MASTER NETWORK NONCLUSTERED NOTIFICATION PASSWORD
  PERSISTENT PRIMARY PROCEDURAL PROJECTION RESOURCE ROW SEARCH SECURE SECURITY SPATIAL STORAGE SYMMETRIC TEMP TEMPORARY TEXT TRANSIENT
  TRUSTED VERSIONED UNIQUE UNLOGGED VECTOR WORKLOAD XML`);
/** The kinds of object that hold no rows and run no SQL. */
const INERT = new RegExp(
  `^(?:CREATE|ALTER) (?:${MODIFIER} )*${oneOf(`ACCOUNT AGGREGATE ASSEMBLY AUDIT AUTHORIZATION CAST CATALOG CERTIFICATE COLLATION
    CONFIGURATION CONNECTION CONVERSION CREDENTIAL DATABASE DATA+SOURCE DICTIONARY DOMAIN EVENT+SESSION EXTENSION FORMAT GROUP INDEX
    INTEGRATION KEY LANGUAGE LOCATION LOGIN MONITOR OPERATOR PARTITION+(?:FUNCTION|SCHEME) POLICY POOL PRIVILEGES REPOSITORY PUBLICATION QUEUE ROLE SCHEMA
    SECRET SEQUENCE SERVER SESSION SHARE STAGE STATISTICS STREAMLIT SYSTEM TABLESPACE TAG TYPE USER VOLUME WAREHOUSE WRAPPER`)} `,
);
const ALTERS_ROUTINE = /^ALTER (?:FUNCTION|PROCEDURE|ROUTINE|TRIGGER|EVENT|TASK|PIPE|STREAM|ALERT|RULE) /;
/** A statement about a schema or a database moves the tables in it if it has one of these words. */
const MOVES_TABLES =
  / (?:SCHEMA|DATABASE) .*(?:CLONE|SWAP|TRANSFER|RENAME|SELECT|TEMPLATE (?!(?:= )?TEMPLATE[01] )\S+) /;
export const ABOUT_TABLE =
  /^(?:CREATE|ALTER) (?:(?!FUNCTION|PROCEDURE|TRIGGER|INDEX|TYPE|POLICY|RULE|TASK|PUBLICATION|STREAM|DEFAULT|ON |AS )\S+ ){0,12}?(?:TABLE|VIEW) (?!FUNCTION )(?:IF (?:NOT )?EXISTS )?(?:ONLY )?/;
const WRITES_TABLE =
  /^(?:INSERT|MERGE|UPDATE|REPLACE|COPY|BULK INSERT) (?:(?:IGNORE|OVERWRITE|INTO|TABLE|ONLY|OR \S+|WITH SCHEMA EVOLUTION|TOP \( \S+ \)) )*/;
export const DROPS = /^DROP (?:TEMPORARY |MATERIALIZED |EXTERNAL )?(?:TABLE|VIEW) (?:IF EXISTS )?/;

/** Whether a statement certainly writes no rows and defines no table. An unknown kind of statement is not harmless. */
export function isHarmless({ outline, block }: Statement): boolean {
  if (block) return false;
  if (outline.startsWith('SET ')) return !outline.includes(' SELECT ');
  if (outline.startsWith('EXPLAIN ')) return !/^EXPLAIN (?:\( [^)]*)?ANALY[SZ]E /.test(outline);
  if (outline.startsWith('DELETE ')) return !/ (?:OUTPUT|RETURNING) /.test(outline);
  if (ALTERS_ROUTINE.test(outline)) return !outline.includes(' MODIFY AS ') && !outline.includes(' DO ');
  // A dictionary of ClickHouse holds the rows of its source.
  if (outline.includes(' SOURCE ( ') && outline.includes(' DICTIONARY ')) return false;
  if (INERT.test(outline)) return !MOVES_TABLES.test(outline);
  // LOAD with one word after it loads an extension.
  return MOVES_NOTHING.test(outline) || TRANSACTION.test(outline) || /^LOAD \S+ $/.test(outline);
}

/** Whether a statement about a table leaves its rows alone. */
export function onlyDefines({ outline, tokens }: Statement): boolean {
  // Hive's `STORED AS` names a format, and T-SQL's `AS NODE` a kind of table.
  const as = outermost(tokens, /^AS$/);
  const hasQuery =
    as < tokens.length &&
    tokens[as - 1]?.word !== 'STORED' &&
    !/^(?:NODE|EDGE|FILETABLE)$/.test(tokens[as + 1]?.word ?? '');
  if (hasQuery && outline.startsWith('CREATE ')) return false;
  const moves =
    / (?:SELECT|CLONE|COPY|SWAP|SWITCH|EXCHANGE|APPEND|AS (?:TABLE|FROM|EXECUTE|WITH|VALUES|(?:UN)?PIVOT)|RENAME (?!CONSTRAINT |INDEX |KEY )\S+|PARTITION .* (?:FROM|TO TABLE)) /;
  const updates = outline.startsWith('ALTER ') && /(?<! ON) (?:UPDATE|CHANGE) /.test(outline);
  return ABOUT_TABLE.test(outline) && !moves.test(outline.replace(' VALUES FROM ', ' ')) && !updates;
}

/** The index of the first token after the words that a pattern matches at the start of a statement. */
export function indexAfter({ outline }: Statement, pattern: RegExp): number | undefined {
  const words = pattern.exec(outline)?.[0];
  return words === undefined ? undefined : words.split(' ').length - 1;
}

/** The name that follows the words that a pattern matches. */
export function nameAfter(statement: Statement, pattern: RegExp): Identifier[] | undefined {
  const at = indexAfter(statement, pattern);
  return at === undefined ? undefined : nameFrom(statement.tokens, at);
}

/** The names in the list that follows the words that a pattern matches. */
export function namesAfter(statement: Statement, pattern: RegExp): Identifier[][] {
  const { tokens } = statement;
  const first = nameAfter(statement, pattern);
  return first ? [first, ...tokens.flatMap(({ word }, at) => (word === ',' ? [nameFrom(tokens, at + 1)] : []))] : [];
}

/** The index at which a statement names the table that it creates or writes. */
export function targetIndex(statement: Statement): number | undefined {
  return indexAfter(statement, ABOUT_TABLE) ?? indexAfter(statement, WRITES_TABLE);
}

/** The name of the table that a statement creates or writes. */
export function targetOf(statement: Statement): Identifier[] | undefined {
  const at = targetIndex(statement);
  return at === undefined ? undefined : nameFrom(statement.tokens, at);
}

/** Every dotted name in a statement, whether it names a table or not. */
export function namesIn({ tokens }: Pick<Statement, 'tokens'>): Identifier[][] {
  const names = tokens.flatMap((token, at) =>
    isName(token) && tokens[at - 1]?.word !== '.' ? [nameFrom(tokens, at)] : [],
  );
  return uniqueBy(names, (name) => name.map((part) => part.name + (part.quoted ? '"' : '')).join('.'));
}
