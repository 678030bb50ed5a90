// `npm run test:interop` and `test:shared` name one of these folders; plain `npm test` leaves both out.
const OPTIONAL_SUITES = ['interop', 'shared'];
const suite = process.env.HEADWATER_TEST_SUITE;

export default {
  testMatch: [`<rootDir>/test/${suite ? `${suite}/` : ''}**/*.test.ts`],
  testPathIgnorePatterns: suite ? [] : OPTIONAL_SUITES.map((name) => `<rootDir>/test/${name}/`),
  modulePathIgnorePatterns: ['<rootDir>/dist/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2023' } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  // Every test file uses the same Neo4j.
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  maxWorkers: 1,
  testTimeout: 180_000,
};
