// Bundles the command line. `refgate.cjs` holds the flags and offline `check`, which editors and hooks run
// all day. Every other command is a module beside it that is loaded when it is chosen.
import { rm, writeFile } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { noticesFor } from './bundle/notices.ts';
import { precompiledValidators } from './bundle/precompiled.ts';
import { TRIMMING } from './bundle/trimming.ts';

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
  logOverride: { 'import-is-undefined': 'error' },
  metafile: true,
} satisfies BuildOptions;

const laterModules: Record<string, string> = {};
const loadLater: Plugin = {
  name: 'load later',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, resolveDir, path }) => {
      const file = resolve(resolveDir, path);
      if (kind !== 'dynamic-import' || file === resolve('src/cli/check/check.ts')) return undefined;
      const name = relative('src/cli', file).slice(0, -3).replace(/\W+/g, '-');
      laterModules[name] = file;
      return { path: `./${name}.js`, external: true };
    }),
};

await rm(common.outdir, { recursive: true, force: true });
const validators = await precompiledValidators(common);
const entry = await build({
  ...common,
  entryPoints: { refgate: 'src/cli/main.ts' },
  // Node starts CommonJS sooner: it needs no module loader, and leaves the lazy parts of built-in modules alone.
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': '__filename' },
  minify: true,
  plugins: [...TRIMMING, validators.plugin, loadLater],
});
const later = await build({
  ...common,
  entryPoints: laterModules,
  format: 'esm',
  splitting: true,
  // Bundled CommonJS packages require Node's built-in modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  plugins: [...TRIMMING, validators.plugin],
});
await writeFile(
  `${common.outdir}/THIRD-PARTY-NOTICES.txt`,
  await noticesFor([
    ...Object.keys({ ...entry.metafile.inputs, ...later.metafile.inputs }),
    ...validators.inputs,
  ]),
);
