// The first format. CONTRIBUTING.md describes its nodes and edges.

// Neo4j stores properties in the order that their names were first used, the last in front. So walks find `carries`
// and `labels` at once, and a change of labels does not rewrite the long texts, which share a record at the back.
UNWIND [
  'detail', 'job', 'until', 'since', 'carries',
  'textWords', 'contextWords', 'nameWords', 'leaves', 'names', 'sort', 'born', 'namespace', 'name',
  'wordCount', 'columnCount', 'removedColumns', 'key', 'position', 'spans', 'live', 'labels'
] AS name
CALL db.createProperty(name);

CREATE CONSTRAINT head_id IF NOT EXISTS FOR (head:Head) REQUIRE head.id IS UNIQUE;
MERGE (head:Head {id: 1}) ON CREATE SET head.facts = 0, head.changes = 0, head.settled = 0, head.clock = 0,
  head.origin = 'headwater/' + randomUUID(), head.frontier = '';

// These nodes are kept through a rebuild.
CREATE CONSTRAINT fact_position IF NOT EXISTS FOR (fact:Fact) REQUIRE fact.position IS UNIQUE;
CREATE CONSTRAINT fact_key IF NOT EXISTS FOR (fact:Fact) REQUIRE fact.key IS UNIQUE;
CREATE INDEX fact_commanded IF NOT EXISTS FOR (fact:Fact) ON (fact.commandedAt);
CREATE CONSTRAINT content_digest IF NOT EXISTS FOR (content:Content) REQUIRE content.digest IS UNIQUE;
CREATE CONSTRAINT changes_last IF NOT EXISTS FOR (chunk:Changes) REQUIRE chunk.last IS UNIQUE;
CREATE INDEX warning_order IF NOT EXISTS FOR (warning:Warning) ON (warning.order);
CREATE CONSTRAINT keyring_id IF NOT EXISTS FOR (keyring:Keyring) REQUIRE keyring.id IS UNIQUE;
CREATE CONSTRAINT webhook_name IF NOT EXISTS FOR (webhook:Webhook) REQUIRE webhook.name IS UNIQUE;
CREATE INDEX delivery_number IF NOT EXISTS FOR (delivery:Delivery) ON (delivery.webhook, delivery.number);
CREATE CONSTRAINT set_aside_key IF NOT EXISTS FOR (message:SetAside) REQUIRE message.key IS UNIQUE;
CREATE INDEX set_aside_order IF NOT EXISTS FOR (message:SetAside) ON (message.order);

// These nodes are derived from the journal.
CREATE CONSTRAINT record_key IF NOT EXISTS FOR (record:Record) REQUIRE record.key IS UNIQUE;
CREATE CONSTRAINT run_key IF NOT EXISTS FOR (run:Run) REQUIRE run.key IS UNIQUE;
CREATE INDEX run_job IF NOT EXISTS FOR (run:Run) ON (run.job, run.start);
CREATE INDEX run_start IF NOT EXISTS FOR (run:Run) ON (run.start);
CREATE INDEX run_id IF NOT EXISTS FOR (run:Run) ON (run.id);
CREATE INDEX run_parent IF NOT EXISTS FOR (run:Run) ON (run.parent);
CREATE INDEX run_sql IF NOT EXISTS FOR (run:Run) ON (run.job, run.sqlAt);
CREATE INDEX run_pending IF NOT EXISTS FOR (run:Run) ON (run.pending);
CREATE CONSTRAINT asset_key IF NOT EXISTS FOR (asset:Asset) REQUIRE asset.key IS UNIQUE;
CREATE INDEX asset_sort IF NOT EXISTS FOR (asset:Asset) ON (asset.sort);
CREATE INDEX flows_job IF NOT EXISTS FOR ()-[edge:FLOWS]-() ON (edge.job);
CREATE INDEX flowed_job IF NOT EXISTS FOR ()-[edge:FLOWED]-() ON (edge.job);
CREATE INDEX drift_dataset IF NOT EXISTS FOR (drift:Drift) ON (drift.dataset);
CREATE INDEX drift_order IF NOT EXISTS FOR (drift:Drift) ON (drift.order);
CREATE CONSTRAINT finding_key IF NOT EXISTS FOR (finding:Finding) REQUIRE finding.key IS UNIQUE;
CREATE INDEX finding_number IF NOT EXISTS FOR (finding:Finding) ON (finding.number);
CREATE INDEX finding_filed IF NOT EXISTS FOR (finding:Finding) ON (finding.filed);
CREATE INDEX finding_waived IF NOT EXISTS FOR (finding:Finding) ON (finding.waivedUntil);
// Lucene writes a file for every commit, so that happens in the background, and each search waits for it.
CREATE FULLTEXT INDEX asset_words IF NOT EXISTS FOR (asset:Asset)
ON EACH [asset.nameWords, asset.contextWords, asset.textWords, asset.labelWords, asset.leaves]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace', `fulltext.eventually_consistent`: true}};
