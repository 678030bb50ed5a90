import { defineConnector } from '../database/connector.js';
import { hostAddress, hostNamespace } from '../database/host.js';

const variables = { host: 'MYSQL_HOST', port: 'MYSQL_TCP_PORT', password: 'MYSQL_PWD' };

export const mysql = defineConnector({
  schemes: ['mysql', 'mariadb'],
  example: 'mysql://user@host:3306/database',
  secrets: [variables.password],
  dialect: 'mysql',
  capabilities: ['schemas', 'views', 'routines'],
  datasetNames: 'database.table',
  addressOf: (url, environment) => hostAddress(url, environment, { defaultPort: '3306', variables }),
  namespaceOf: (address) => hostNamespace('mysql', address),
  readCatalog: async (address, schemas) => (await import('./catalog.js')).readCatalog(address, schemas),
});
