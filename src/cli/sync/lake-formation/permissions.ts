// Lake Formation's grants, as `aws lakeformation list-permissions` prints them.
import { z } from 'zod';
import { mapAll } from '../../../base/collections.js';
import { InvalidInput, messageOf } from '../../../base/errors.js';
import { readTextFile } from '../../../base/files.js';
import { parseJson } from '../../../base/json.js';

/** The group that stands for every principal whom IAM lets use Glue. A new table is open to it by default. */
export const EVERYBODY = 'IAM_ALLOWED_PRINCIPALS';

const names = z.array(z.string());
const table = { CatalogId: z.string().optional(), DatabaseName: z.string(), Name: z.string().optional() };

const permission = z.object({
  Principal: z.object({ DataLakePrincipalIdentifier: z.string() }),
  Resource: z.object({
    Table: z.object({ ...table, TableWildcard: z.object({}).optional() }).optional(),
    TableWithColumns: z
      .object({
        ...table,
        ColumnNames: names.optional(),
        ColumnWildcard: z.object({ ExcludedColumnNames: names.optional() }).optional(),
      })
      .optional(),
    DataCellsFilter: z.object({ DatabaseName: z.string(), TableName: z.string(), Name: z.string() }).optional(),
    LFTagPolicy: z.object({ ResourceType: z.string() }).optional(),
  }),
  Permissions: names,
  PermissionsWithGrantOption: names.optional(),
});

const page = z.object({ PrincipalResourcePermissions: z.array(permission), NextToken: z.string().nullish() });

export type Permission = z.infer<typeof permission>;

async function readPage(path: string): Promise<z.infer<typeof page>> {
  const text = await readTextFile(path);
  try {
    return page.parse(parseJson(text));
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? `${error.issues[0]?.path.join('.')} is missing or wrong` : messageOf(error);
    throw new InvalidInput(`${path} is not what \`aws lakeformation list-permissions\` prints: ${cause}`);
  }
}

/** The grants that let somebody read rows. */
export async function readPermissions(paths: readonly string[]): Promise<Permission[]> {
  const pages = await mapAll(paths, readPage);
  if (pages.every(({ NextToken }) => NextToken)) {
    throw new InvalidInput(
      'The list of permissions goes on. Fetch the rest with --next-token, and give each page with --permissions.',
    );
  }
  const all = pages.flatMap(({ PrincipalResourcePermissions: some }) => some);
  return all.filter(({ Permissions }) => Permissions.includes('SELECT') || Permissions.includes('ALL'));
}
