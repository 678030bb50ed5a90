import { kafkaSettingsOf } from '../../../src/cli/kafka-settings.js';

/** The settings that some flags give, with some of HEADWATER_KAFKA_… set. */
export async function settingsWith(flags, variables = {}) {
  const names = Object.keys(variables);
  for (const name of names) process.env[`HEADWATER_KAFKA_${name}`] = variables[name];
  try {
    return await kafkaSettingsOf(flags);
  } finally {
    for (const name of names) delete process.env[`HEADWATER_KAFKA_${name}`];
  }
}
