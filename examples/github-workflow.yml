# Copy this to .github/workflows/headwater.yml in the repository of a dbt project that has a policy/ folder.
# It needs the variable HEADWATER_URL, and two secrets: a reader's key for checks, and a steward's for applying.
name: Headwater

on:
  pull_request:
  push:
    branches: [main]
    paths: [policy/**]

env:
  HEADWATER_URL: ${{ vars.HEADWATER_URL }}
  # Where your copy of Headwater is, as npm takes it: a git URL or a tarball.
  HEADWATER_PACKAGE: ${{ vars.HEADWATER_PACKAGE }}

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    # In a private repository, the SARIF upload needs `actions: read`.
    permissions: { actions: read, contents: read, pull-requests: write, security-events: write }
    env:
      HEADWATER_API_KEY: ${{ secrets.HEADWATER_READER_KEY }}
    steps:
      # The branch's own last commit, so that the check has its real author.
      - uses: actions/checkout@v4
        with: { ref: "${{ github.event.pull_request.head.sha }}" }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm install "$HEADWATER_PACKAGE" --prefix "$RUNNER_TEMP" && echo "$RUNNER_TEMP/node_modules/.bin" >> "$GITHUB_PATH"
      # Exit code 2 only says that this branch changes the policy.
      - run: headwater policy plan || [ $? -eq 2 ]
      # Any target will do, and so will slim CI.
      - run: pipx install dbt-core && pipx inject dbt-core dbt-postgres && dbt deps && dbt compile
      # Fails on fail and on unknown. After `headwater approve`, run the job again and unknown passes.
      - run: headwater check target --policy policy --out check.md --out check.sarif
      - if: "!cancelled() && hashFiles('check.md') != ''"
        run: gh pr comment "$NUMBER" --body-file check.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
      - if: "!cancelled() && hashFiles('check.sarif') != ''"
        uses: github/codeql-action/upload-sarif@v4
        with: { sarif_file: check.sarif }

  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    concurrency: headwater-policy
    permissions: { contents: read }
    steps:
      # With history, so that the policy's own last commit is the one recorded.
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm install "$HEADWATER_PACKAGE" --prefix "$RUNNER_TEMP" && echo "$RUNNER_TEMP/node_modules/.bin" >> "$GITHUB_PATH"
      - run: headwater policy apply
        env:
          HEADWATER_API_KEY: ${{ secrets.HEADWATER_STEWARD_KEY }}
