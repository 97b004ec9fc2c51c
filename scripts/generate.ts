// `npm run generate`: rewrites the manifests and the reference pages that follow from the source.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { packageRoot } from '../src/api/version.ts';
import { generatedFiles } from './generated/files.ts';

for (const [name, text] of Object.entries(await generatedFiles())) {
  const path = join(packageRoot(), name);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}
