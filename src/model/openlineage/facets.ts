// The common facets of OpenLineage, by where they stand. Any other may be sent too, as a plain object.

/** What any facet may have. The emitter fills in the fields that are left out. */
export interface Facet {
  _producer?: string;
  _schemaURL?: string;
}

/** Takes a facet off a job or dataset. */
export interface DeletedFacet extends Facet {
  _deleted: true;
}

type Deletable<Body> = (Facet & Body) | DeletedFacet;

export interface Facets {
  [key: string]: object | undefined;
}

export interface Name {
  namespace: string;
  name: string;
}

export interface SchemaField {
  name: string;
  type?: string;
  description?: string;
  ordinal_position?: number;
  fields?: SchemaField[];
}

export interface InputField extends Name {
  field: string;
  transformations?: {
    /** DIRECT if the value flows, INDIRECT if it only influences the result. */
    type: 'DIRECT' | 'INDIRECT';
    /** Such as IDENTITY, TRANSFORMATION, AGGREGATION, JOIN or FILTER. */
    subtype?: string;
    description?: string;
    masking?: boolean;
  }[];
}

/** Headwater reads the value `true` as the tag `key`, `false` as no tag, and any other as `key:value`. */
export interface Tag {
  key: string;
  value: string;
  source?: string;
}

interface Described extends Facets {
  documentation?: Deletable<{ description: string; contentType?: string }>;
  ownership?: Deletable<{ owners: { name: string; type?: string }[] }>;
}

export interface DatasetFacets extends Described {
  schema?: Deletable<{ fields: SchemaField[] }>;
  /** `dataset` lists the columns that shape the whole output, such as a filter's. */
  columnLineage?: Deletable<{ fields: Record<string, { inputFields: InputField[] }>; dataset?: InputField[] }>;
  /** With `field`, a tag is on that column. */
  tags?: Deletable<{ tags: (Tag & { field?: string })[] }>;
  symlinks?: Deletable<{ identifiers: (Name & { type: string })[] }>;
  lifecycleStateChange?: Deletable<{
    lifecycleStateChange: 'ALTER' | 'CREATE' | 'DROP' | 'OVERWRITE' | 'RENAME' | 'TRUNCATE';
    previousIdentifier?: Name;
  }>;
  datasetType?: Deletable<{ datasetType: string; subType?: string }>;
  dataSource?: Deletable<{ name?: string; uri?: string }>;
  storage?: Deletable<{ storageLayer: string; fileFormat?: string }>;
  version?: Deletable<{ datasetVersion: string }>;
}

export interface Statistics extends Facet {
  rowCount?: number;
  /** In bytes. */
  size?: number;
  fileCount?: number;
}

export interface InputFacets extends Facets {
  inputStatistics?: Statistics;
  dataQualityAssertions?: Facet & {
    assertions: { assertion: string; success: boolean; column?: string; severity?: string; name?: string }[];
  };
}

export interface OutputFacets extends Facets {
  outputStatistics?: Statistics;
}

export interface JobFacets extends Described {
  sql?: Deletable<{ query: string; dialect?: string }>;
  tags?: Deletable<{ tags: Tag[] }>;
  jobType?: Deletable<{ processingType: 'BATCH' | 'STREAMING' | 'SERVICE'; integration: string; jobType?: string }>;
  sourceCode?: Deletable<{ language: string; sourceCode: string }>;
  sourceCodeLocation?: Deletable<{
    type: string;
    url: string;
    repoUrl?: string;
    path?: string;
    version?: string;
    tag?: string;
    branch?: string;
  }>;
}

export interface RunOfJob {
  run: { runId: string };
  job: Name;
}

export interface RunFacets extends Facets {
  parent?: Facet & RunOfJob & { root?: RunOfJob };
  nominalTime?: Facet & { nominalStartTime: Date | string; nominalEndTime?: Date | string };
  errorMessage?: Facet & { message: string; programmingLanguage: string; stackTrace?: string };
  externalQuery?: Facet & { externalQueryId: string; source: string };
  processing_engine?: Facet & { version: string; name?: string };
  tags?: Facet & { tags: Tag[] };
}
