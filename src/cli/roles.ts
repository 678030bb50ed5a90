import { Client } from '../client/client.js';
import type { Role } from '../client/generated.js';

export async function readRoles(client: Client): Promise<Role[]> {
  return (await client.graphql('query Roles { viewer { roles } }')).viewer.roles;
}
