import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from './api.js';
import { cypher } from './server.js';

/** Leaves the store as an import on another server does, until the function that it returns is called. */
export async function rebuilding(url) {
  const progress = JSON.stringify({ phase: 'import', done: Date.now() * 1000 });
  await cypher('MATCH (head:Head) SET head.rebuild = $progress, head.token = null', { progress });
  await eventually(async () => (await fetch(`${url}/readyz`)).status === 503);
  return () => cypher('MATCH (head:Head) SET head.rebuild = null, head.token = null');
}

/** Makes the inbox count some facts of another actor, until the function that it returns is called. Their time keeps the drain away. */
export async function leavePending(facts) {
  const batch = { id: 'left', actor: 'key:other', storedAt: (Date.now() + 3_600_000) * 1000, facts, bytes: 1 };
  await cypher('CREATE (batch:Pending) SET batch = $batch', { batch });
  await sleep(500);
  return () => cypher("MATCH (batch:Pending {id: 'left'}) DELETE batch");
}
