import { readYamlFile } from '../../base/yaml-file.js';
import { type NamingRules, namingRulesSchema } from './naming.js';

const HINTS = { '': ' To have no rules, write {} in it.', replacement: ' To delete what matches, give it "".' };

export function readNamingFile(path: string): Promise<NamingRules> {
  return readYamlFile(path, { name: 'naming file', schema: namingRulesSchema, choices: ['kind'], hints: HINTS });
}
