import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

export function version(): string {
  return (require('refgate/package.json') as { version: string }).version;
}

/** The folder that holds `manifests/` and `dist/`, in a checkout and in an installed package alike. */
export function packageRoot(): string {
  return dirname(require.resolve('refgate/package.json'));
}
