import { yamlDocuments } from '../../src/cli/manifests.ts';
import { keysPage } from './keys-page.ts';
import { kustomizeResources } from './kustomize-resources.ts';
import { metricsPage } from './metrics-page.ts';
import { apiPage, configPage } from './schema-pages.ts';

const NOTICE = 'Written by `npm run generate`. Do not edit.';

/** Path in the repository → text. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const pages = { api: apiPage(), config: configPage(), keys: keysPage(), metrics: await metricsPage() };
  return Object.fromEntries([
    ...Object.entries(await kustomizeResources()).map(([name, manifests]) => [
      `manifests/${name}.yaml`,
      `# ${NOTICE}\n${yamlDocuments(manifests)}`,
    ]),
    ...Object.entries(pages).map(([name, blocks]) => [
      `docs/reference/${name}.md`,
      `<!-- ${NOTICE} -->\n\n${blocks.join('\n\n')}\n`,
    ]),
  ]);
}
