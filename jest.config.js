import { availableParallelism, totalmem } from 'node:os';

// `npm run test:NAME` runs one of these folders; plain `npm test` leaves them out.
const OPTIONAL_SUITES = ['interop', 'shared', 'faults', 'install'];
const suites = process.env.HEADWATER_TEST_SUITES;
const hasRoomForTwo = availableParallelism() > 1 && totalmem() > 7e9;

export default {
  testMatch: (suites ? suites.split(',') : ['**']).map((folder) => `<rootDir>/test/${folder}/**/*.test.ts`),
  testPathIgnorePatterns: suites ? [] : OPTIONAL_SUITES.map((name) => `<rootDir>/test/${name}/`),
  modulePathIgnorePatterns: ['<rootDir>/dist/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2023' } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  testEnvironment: '<rootDir>/test/support/environment.js',
  testSequencer: '<rootDir>/test/support/sequencer.js',
  // Each worker has a Neo4j of its own.
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  maxWorkers: hasRoomForTwo && !suites && !process.env.HEADWATER_TEST_NEO4J ? 2 : 1,
  testTimeout: 180_000,
};
