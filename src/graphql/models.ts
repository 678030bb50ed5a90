// What stands for each GraphQL type at run time. Types that are not listed are plain objects with their own fields.
import type { KeyObject } from 'node:crypto';
import type { ApiKey } from '../access/keys.js';
import type { IngestWarning } from '../catalog/diagnosis.js';
import type { ShortName } from '../catalog/lookup.js';
import type { SearchCounts, SearchHit } from '../catalog/search.js';
import type { BrowseEntry } from '../catalog/summaries.js';
import type { Change } from '../feed/entries.js';
import type { LabelledAsset } from '../feed/label-state.js';
import type { Authorship, SchemaSource } from '../graph/state.js';
import type { Impact, ImpactedColumn, ImpactedDataset } from '../impact/impact.js';
import type { Fact } from '../journal/facts.js';
import type { Journal } from '../journal/journal.js';
import type { OwnerDefinition, TagDefinition } from '../labels/definitions.js';
import type { Applied } from '../labels/trails.js';
import type { LineageDiff } from '../lineage/diff.js';
import type { LineageGraph, LineageNode } from '../lineage/graph.js';
import type { IssuedProof } from '../proof/issue.js';
import type { ReadEdge } from '../reading/edges.js';
import type { Moment } from '../reading/moment.js';
import type { Connection } from '../reading/pages.js';
import type { Asset, Column, Dataset, Job } from '../reading/reader.js';
import type { Exposure } from '../reports/exposure.js';
import type { RunAt, RunDatasetAt } from '../runs/read.js';
import type { ColumnRename, SchemaChange, SchemaVersion } from '../schemas/read.js';
import type { Attempt } from '../webhooks/send.js';
import type { Webhook } from '../webhooks/store.js';

export type NodeModel = Asset | RunAt;
export type AssetModel = Asset;
export type DatasetModel = Dataset;
export type ColumnModel = Column;
export type JobModel = Job;
export type RunModel = RunAt;
export type RunDatasetModel = RunDatasetAt;
export type LookupModel = ShortName;

export type AppliedTagModel = Applied;
export type AppliedOwnerModel = Applied;
export type DeclarationModel = Authorship & { moment: Moment };
export type TagModel = TagDefinition;
export type OwnerModel = OwnerDefinition;

export type LineageGraphModel = LineageGraph;
export type LineageNodeModel = LineageNode;
export type LineageEdgeModel = ReadEdge;
export type LineageDiffModel = LineageDiff;
export type ImpactModel = Impact;
export type ImpactedColumnModel = ImpactedColumn;
export type ImpactedDatasetModel = ImpactedDataset;

export type SchemaChangeModel = SchemaChange;
export type SchemaSourceModel = SchemaSource;
export type SchemaVersionModel = SchemaVersion;
export type ColumnRenameModel = ColumnRename;

export type ChangeModel = Change;
export type FactModel = Fact;
export type IngestWarningModel = IngestWarning;
export type BrowseEntryModel = BrowseEntry;
export type DiagnosisModel = object;

export type LabelledAssetModel = LabelledAsset;
export type JournalModel = Journal;
export type JournalKeyModel = KeyObject;
export type ProofModel = IssuedProof;
export type ExposureModel = Exposure;
export type ApiKeyModel = ApiKey;
export type WebhookModel = Webhook;

export type FactConnectionModel = Connection<Fact>;
export type ExposureConnectionModel = Connection<Exposure>;
export type DeliveryConnectionModel = Connection<Attempt>;
export type AssetConnectionModel = Connection<Asset>;
export type DatasetConnectionModel = Connection<Dataset>;
export type ColumnConnectionModel = Connection<Column>;
export type JobConnectionModel = Connection<Job>;
export type RunConnectionModel = Connection<RunAt>;
export type ImpactedColumnConnectionModel = Connection<ImpactedColumn>;
export type ImpactedDatasetConnectionModel = Connection<ImpactedDataset>;
export type SchemaChangeConnectionModel = Connection<SchemaChange>;
export type SchemaVersionConnectionModel = Connection<SchemaVersion>;
export type ChangeConnectionModel = Connection<Change>;
export type IngestWarningConnectionModel = Connection<IngestWarning>;
export type SearchConnectionModel = Connection<SearchHit> & { counts(): Promise<SearchCounts> };
export type BrowseConnectionModel = Connection<BrowseEntry>;
export type BlindJobConnectionModel = Connection<{ job: Job; edges: ReadEdge[] }>;
export type LookalikeConnectionModel = Connection<{ datasets: Dataset[]; reason: string }>;
