import { type Config, checkConfig, configOf } from '../api/config/config.ts';
import { documentsOf, formatPosition } from './documents/documents.ts';
import { readTextFile } from './documents/files.ts';
import { UsageError } from './failure.ts';

/** The settings in a file, with defaults for the rest. No path gives the defaults alone. */
export async function readConfigFile(path?: string): Promise<Config> {
  if (path === undefined) return configOf();
  const [document, second] = documentsOf(await readTextFile(path));
  if (second)
    throw new UsageError(
      `${formatPosition(second.locate(''))}: a config file holds one document; merge or remove this one`,
    );
  const { value, faults } = checkConfig(document?.value);
  if (!faults) return value;
  const described = faults.map(({ field, message }) => {
    const where = document ? formatPosition(document.locate(field)) : path;
    return `${where}: ${field || 'the config'}: ${message}`;
  });
  throw new UsageError(described.join('. '));
}
