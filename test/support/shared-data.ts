import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../../../shared/data', import.meta.url));

/** Other people's test data lives beside the repository. Use with `skipIf(!hasSharedData)`. */
export const hasSharedData = existsSync(ROOT);

export function sharedData(...path: string[]): string {
  return join(ROOT, ...path);
}
