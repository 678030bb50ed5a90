import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { SetupError } from '../../../base/errors.js';
import { installCommand, isOnPath, type Tool } from './package-managers.js';

const OLDEST_JAVA = 17;

export const OTHER_WAYS = `Headwater can also run without its embedded Neo4j:
  - on a Neo4j that you have: set NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD
  - in containers: run "docker compose up" in a clone of Headwater`;

interface MissingTool {
  tool: Tool;
  why: string;
}

export function javaProgram(): string {
  return process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin', 'java') : 'java';
}

/** Returns once `tools` are usable. On a terminal it offers to install those that are not. */
export async function requireTools(tools: Tool[]): Promise<void> {
  const missing = await findMissing(tools);
  if (missing.length === 0) return;

  const command = installCommand(missing.map(({ tool }) => tool));
  if (!command || !(await confirm(`${describe(missing)}\n\n${OTHER_WAYS}\n\nRun this now?\n  ${command}\n`))) {
    const names = missing.map(({ tool }) => tool).join(' and ');
    const advice = command ? `To install ${names}:\n  ${command}` : `Install ${names}, then start again.`;
    throw setupError(describe(missing), advice);
  }

  if (spawnSync(command, { shell: true, stdio: 'inherit' }).status !== 0) {
    throw setupError(describe(missing), `This command failed:\n  ${command}`);
  }
  const left = await findMissing(tools);
  if (left.length > 0) {
    const advice = 'The install succeeded, so open a new terminal, or set JAVA_HOME to the new Java.';
    throw setupError(describe(left), advice);
  }
}

async function findMissing(tools: Tool[]): Promise<MissingTool[]> {
  const missing: MissingTool[] = [];
  for (const tool of tools) {
    const why = tool === 'Java' ? await javaProblem() : mavenProblem();
    if (why) missing.push({ tool, why });
  }
  return missing;
}

async function javaProblem(): Promise<string | undefined> {
  const version = await javaVersion();
  if (version !== undefined && version >= OLDEST_JAVA) return undefined;

  const need = `The embedded Neo4j needs Java ${OLDEST_JAVA} or newer`;
  const found = version === undefined ? 'no working Java' : `Java ${version}`;
  if (!process.env.JAVA_HOME) return `${need}, and the PATH has ${found}.`;
  // Installing another Java would not help, since JAVA_HOME would still win.
  const problem = `${need}, and JAVA_HOME (${process.env.JAVA_HOME}) has ${found}.`;
  throw setupError(problem, 'Correct JAVA_HOME, or unset it.');
}

async function javaVersion(): Promise<number | undefined> {
  const printed = await promisify(execFile)(javaProgram(), ['-version']).catch(explainRefusal);
  // Java 8 and older call themselves 1.8 and so on.
  const major = printed?.stderr.match(/version "(?:1\.)?(\d+)/)?.[1];
  return major === undefined ? undefined : Number(major);
}

/** A Java that is there but objects to its options or memory says so, and installing another would not help. */
function explainRefusal({ stdout = '', stderr = '' }: { stdout?: string; stderr?: string }): undefined {
  const output = `${stdout}${stderr}`.trim();
  if (!/Could not create the Java Virtual Machine|during initialization of VM/.test(output)) return undefined;
  throw setupError('The embedded Neo4j needs Java, which refuses to start:', output.replaceAll(/^/gm, '  '));
}

function mavenProblem(): string | undefined {
  return isOnPath('mvn') ? undefined : 'Maven is needed once, to fetch Neo4j, and the PATH has no "mvn".';
}

/** False when there is no terminal to ask on. */
async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  process.stderr.write(question);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once('close', () => resolve('')).question('[y/N] ', resolve);
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

function describe(missing: MissingTool[]): string {
  return missing.map(({ why }) => why).join('\n');
}

function setupError(problem: string, advice: string): SetupError {
  return new SetupError(`${problem}\n${advice}\n\n${OTHER_WAYS}`);
}
