const PRODUCER = 'urn:headwater:ingest:dbt';
const SPEC = 'https://openlineage.io/spec';
const CORE = `${SPEC}/2-0-2/OpenLineage.json#/$defs`;

const standard = (version: string, name: string, file: string = name): string =>
  `${SPEC}/facets/${version}/${file}.json#/$defs/${name}`;

const SCHEMAS = {
  dataset: {
    dataQualityAssertions: standard('1-2-0', 'DataQualityAssertionsDatasetFacet'),
    datasetType: standard('1-0-1', 'DatasetTypeDatasetFacet'),
    dbt_build: `${CORE}/DatasetFacet`,
    dbt_exposure: `${CORE}/DatasetFacet`,
    dbt_left: `${CORE}/DatasetFacet`,
    dbt_model: `${CORE}/DatasetFacet`,
    dbt_tests: `${CORE}/DatasetFacet`,
    documentation: standard('1-1-0', 'DocumentationDatasetFacet'),
    headwater_environment: `${CORE}/DatasetFacet`,
    lifecycleStateChange: standard('1-0-1', 'LifecycleStateChangeDatasetFacet'),
    lineage: standard('1-0-0', 'LineageDatasetFacet', 'LineageFacet'),
    ownership: standard('1-0-1', 'OwnershipDatasetFacet'),
    schema: standard('1-2-0', 'SchemaDatasetFacet'),
    symlinks: standard('1-0-1', 'SymlinksDatasetFacet'),
    tags: standard('1-0-0', 'TagsDatasetFacet'),
  },
  job: {
    dbt_node: `${CORE}/JobFacet`,
    dbt_tables: `${CORE}/JobFacet`,
    headwater_definition: `${CORE}/JobFacet`,
    headwater_environment: `${CORE}/JobFacet`,
    headwater_jobs: `${CORE}/JobFacet`,
    jobType: standard('2-0-4', 'JobTypeJobFacet'),
    sql: standard('1-1-0', 'SQLJobFacet'),
  },
};

/** The bodies of facets, by key. One that is false or undefined is left out. */
type Bodies<Place extends keyof typeof SCHEMAS> = { [Key in keyof (typeof SCHEMAS)[Place]]?: object | false };
export type DatasetFacets = Bodies<'dataset'>;
export type JobFacets = Bodies<'job'>;

export function facets<Place extends keyof typeof SCHEMAS>(place: Place, bodies: Bodies<Place>): object {
  const schemas: Record<string, string> = SCHEMAS[place];
  return Object.fromEntries(
    Object.entries<object | false | undefined>(bodies).flatMap(([key, body]) =>
      body ? [[key, { _producer: PRODUCER, _schemaURL: schemas[key], ...body }]] : [],
    ),
  );
}

export function envelope(kind: 'JobEvent' | 'DatasetEvent', eventTime: string): object {
  return { eventTime, producer: PRODUCER, schemaURL: `${CORE}/${kind}` };
}
