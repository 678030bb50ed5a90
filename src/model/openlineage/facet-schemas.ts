import type { DatasetFacets, Facets, InputFacets, JobFacets, OutputFacets, RunFacets } from './facets.js';

const SPEC = 'https://openlineage.io/spec';

/** The keys that have a type of their own, so that none of them can lack a schema. */
type Typed<Map> = keyof { [Key in keyof Map as string extends Key ? never : Key]: true };
type Schemas<Map> = Record<Typed<Map>, `${number}-${number}-${number}/${string}Facet`>;

const SCHEMAS = {
  DatasetFacet: {
    columnLineage: '1-2-0/ColumnLineageDatasetFacet',
    datasetType: '1-0-1/DatasetTypeDatasetFacet',
    dataSource: '1-0-1/DatasourceDatasetFacet',
    documentation: '1-1-0/DocumentationDatasetFacet',
    lifecycleStateChange: '1-0-1/LifecycleStateChangeDatasetFacet',
    ownership: '1-0-1/OwnershipDatasetFacet',
    schema: '1-2-0/SchemaDatasetFacet',
    storage: '1-0-1/StorageDatasetFacet',
    symlinks: '1-0-1/SymlinksDatasetFacet',
    tags: '1-0-0/TagsDatasetFacet',
    version: '1-0-1/DatasetVersionDatasetFacet',
  } satisfies Schemas<DatasetFacets>,
  InputDatasetFacet: {
    dataQualityAssertions: '1-1-0/DataQualityAssertionsDatasetFacet',
    inputStatistics: '1-0-0/InputStatisticsInputDatasetFacet',
  } satisfies Schemas<InputFacets>,
  OutputDatasetFacet: {
    outputStatistics: '1-0-2/OutputStatisticsOutputDatasetFacet',
  } satisfies Schemas<OutputFacets>,
  JobFacet: {
    documentation: '1-1-0/DocumentationJobFacet',
    jobType: '2-0-4/JobTypeJobFacet',
    ownership: '1-0-1/OwnershipJobFacet',
    sourceCode: '1-0-1/SourceCodeJobFacet',
    sourceCodeLocation: '1-1-0/SourceCodeLocationJobFacet',
    sql: '1-1-0/SQLJobFacet',
    tags: '1-0-0/TagsJobFacet',
  } satisfies Schemas<JobFacets>,
  RunFacet: {
    errorMessage: '1-0-1/ErrorMessageRunFacet',
    externalQuery: '1-0-2/ExternalQueryRunFacet',
    nominalTime: '1-0-1/NominalTimeRunFacet',
    parent: '1-2-0/ParentRunFacet',
    processing_engine: '1-1-1/ProcessingEngineRunFacet',
    tags: '1-0-0/TagsRunFacet',
  } satisfies Schemas<RunFacets>,
};

export type FacetPlace = keyof typeof SCHEMAS;

export function coreSchemaUrl(definition: string): string {
  return `${SPEC}/2-0-2/OpenLineage.json#/$defs/${definition}`;
}

function schemaUrl(place: FacetPlace, key: string, facet: object): string {
  const known: Record<string, string> = SCHEMAS[place];
  // A deleted facet lacks what its own schema requires.
  const path = Object.hasOwn(known, key) && !('_deleted' in facet && facet._deleted) ? known[key] : undefined;
  return path ? `${SPEC}/facets/${path}.json#/$defs/${path.split('/')[1]}` : coreSchemaUrl(place);
}

/** Gives each facet the `_producer` and `_schemaURL` that it lacks. */
export function withOrigins(facets: Facets | undefined, place: FacetPlace, producer: string): Facets | undefined {
  if (!facets) return undefined;
  const filled = Object.entries(facets).flatMap(([key, facet]): [string, object][] => {
    if (!facet) return [];
    const { _producer = producer, _schemaURL = schemaUrl(place, key, facet) }: Record<string, unknown> = { ...facet };
    return [[key, { ...facet, _producer, _schemaURL }]];
  });
  return Object.fromEntries(filled);
}
