// Loading ajv and compiling one schema take longer than all the rest of `refgate check`.
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { AJV_OPTIONS, type CompileOptions } from '../../src/api/compile.ts';
import { ConfigSchema } from '../../src/api/config/config.ts';
import { CUSTOM_KINDS } from '../../src/api/crds.ts';

const AHEAD_OF_TIME: (readonly [name: string, schema: object, options: CompileOptions])[] = [
  ['config', ConfigSchema, { useDefaults: true }],
  ...CUSTOM_KINDS.map(({ resource, schema }) => [resource.plural, schema, {}] as const),
];

/**
 * Writes a validator for each schema that the commands need at their start, and the compiler for the rest.
 * They are CommonJS, so that each can be loaded at its first use. The plug-in makes the bundle use them.
 */
export async function precompiledValidators(
  common: BuildOptions,
): Promise<{ plugin: Plugin; inputs: string[] }> {
  const emit = async (name: string, contents: string): Promise<string[]> => {
    const { metafile } = await build({
      ...common,
      stdin: { contents, resolveDir: '.' },
      outdir: undefined,
      outfile: `${common.outdir}/validators/${name}.cjs`,
      format: 'cjs',
      minify: true,
      metafile: true,
    });
    return Object.keys(metafile.inputs);
  };
  const inputs = await Promise.all([
    emit('compile', "export { compile } from './src/api/compile.ts';"),
    ...AHEAD_OF_TIME.map(([name, schema, options]) => {
      const ajv = new Ajv({ ...AJV_OPTIONS, ...options, code: { source: true } });
      return emit(name, standalone.default(ajv, ajv.compile(schema)));
    }),
  ]);
  const names = AHEAD_OF_TIME.map(([name, schema, options]) => [JSON.stringify([schema, options]), name]);
  const contents = `
    import { createRequire } from 'node:module';
    const names = new Map(${JSON.stringify(names)});
    const load = (name) => createRequire(import.meta.url)('./validators/' + name + '.cjs');
    export function compile(schema, options) {
      const name = names.get(JSON.stringify([schema, options]));
      return name ? load(name) : load('compile').compile(schema, options);
    }`;
  const plugin: Plugin = {
    name: 'precompiled-validators',
    setup: (bundler) => bundler.onLoad({ filter: /src[/\\]api[/\\]compile\.ts$/ }, () => ({ contents })),
  };
  return { plugin, inputs: inputs.flat() };
}
