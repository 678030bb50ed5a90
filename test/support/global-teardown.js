export default async function globalTeardown() {
  await globalThis.stopTestNeo4j?.();
}
