// Bundles the command line. A few files per command start far sooner than thousands of modules do.
import { rm, writeFile } from 'node:fs/promises';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { noticesFor } from './bundle/notices.ts';
import { precompiledValidators } from './bundle/precompiled.ts';

const common = {
  outdir: 'dist/bin',
  bundle: true,
  platform: 'node',
  target: 'node20',
  // Names stay, so that a stack trace or a profile can be read.
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 500,
  legalComments: 'none',
  logLevel: 'warning',
} satisfies BuildOptions;

/** client-node's kubeconfig reader imports its whole generated client, for a method that refgate never calls. */
const withoutGeneratedClient: Plugin = {
  name: 'without-generated-client',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/gen\/index\.js$/ }, ({ importer }) =>
      /client-node[/\\]dist[/\\]config\.js$/.test(importer)
        ? { path: 'gen', namespace: 'left-out' }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'left-out' }, () => ({
      contents: 'export let createConfiguration, ServerConfiguration;',
    }));
  },
};

await rm(common.outdir, { recursive: true, force: true });
const validators = await precompiledValidators(common);
const { metafile } = await build({
  ...common,
  entryPoints: { refgate: 'src/cli/main.ts' },
  splitting: true,
  format: 'esm',
  metafile: true,
  plugins: [withoutGeneratedClient, validators.plugin],
  // Bundled CommonJS packages require Node's built-in modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
await writeFile(
  `${common.outdir}/THIRD-PARTY-NOTICES.txt`,
  await noticesFor([...Object.keys(metafile.inputs), ...validators.inputs]),
);
