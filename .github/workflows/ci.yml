name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/headwater/neo4j-*
            ~/.cache/headwater/interop-*
            ~/.m2/repository
          key: tools-${{ hashFiles('src/store/neo4j/embedded/distribution.ts', 'test/interop/tools/*') }}
      - run: bash .ci/run
