import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { type Config, checkConfig, configOf } from '../api/config/config.ts';
import { messageOf } from '../kube/errors.ts';
import { UsageError } from './failure.ts';

/** The settings in a file, with defaults for the rest. No path gives the defaults alone. */
export async function readConfigFile(path?: string): Promise<Config> {
  if (path === undefined) return configOf();
  let settings: unknown;
  try {
    settings = parse(await readFile(path, 'utf8'), { version: '1.1' });
  } catch (error) {
    throw new UsageError(`${path}: ${messageOf(error).split('\n')[0]}`);
  }
  const { value, faults } = checkConfig(settings);
  if (faults)
    throw new UsageError(faults.map(({ field, message }) => `${path}: ${field}: ${message}`).join('; '));
  return value;
}
