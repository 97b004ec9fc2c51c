// Plug-ins that keep out of the bundle what libraries import but refgate never runs.
import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';

/** Gives the files that match `importer` some other module in place of `path`. */
function substitute(path: string, importer: RegExp, contents: string): Plugin {
  const namespace = `instead of ${path}`;
  return {
    name: namespace,
    setup(bundler) {
      bundler.onResolve({ filter: new RegExp(`^${path.replaceAll('.', '\\.')}$`) }, (request) =>
        request.namespace === 'file' && importer.test(request.importer) ? { path, namespace } : undefined,
      );
      bundler.onLoad({ filter: /./, namespace }, () => ({ contents, resolveDir: '.' }));
    },
  };
}

export const TRIMMING: Plugin[] = [
  // The kubeconfig reader imports the whole generated client, for its `makeApiClient`.
  substitute(
    './gen/index.js',
    /client-node.dist.config\.js$/,
    'export let createConfiguration, ServerConfiguration;',
  ),
  // The same for its `applyToFetchOptions`. node-fetch also makes newer versions of Node print a warning.
  substitute('node-fetch', /client-node.dist.config\.js$/, 'export let Headers;'),
  // It also builds an agent for Node's own HTTP client, where refgate uses undici's.
  substitute('socks-proxy-agent', /client-node.dist.config\.js$/, 'export class SocksProxyAgent {}'),
  // undici's entry point also loads fetch, WebSocket, caches and mocks, which take longer than a request.
  substitute(
    'undici',
    /src.kube.transport\.ts$/,
    `import api from 'undici/lib/api/index.js';
     import Dispatcher from 'undici/lib/dispatcher/dispatcher.js';
     export { default as Pool } from 'undici/lib/dispatcher/pool.js';
     export { default as ProxyAgent } from 'undici/lib/dispatcher/proxy-agent.js';
     Object.assign(Dispatcher.prototype, api);`,
  ),
  // Only subcommands that are programs of their own need it.
  substitute('node:child_process', /commander.lib.command\.js$/, ''),
  // Used as a namespace, TypeBox would bring its whole type engine. A builder that is not listed fails the build.
  substitute(
    'typebox',
    /./,
    "export { Array, Boolean, Integer, Literal, Number, Object, Optional, String, Union, Unknown, Unsafe } from 'typebox';",
  ),
  {
    name: 'TypeBox has no side effects',
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\..*\.mjs$/ }, ({ importer, resolveDir, path }) =>
        /node_modules.typebox/.test(importer)
          ? { path: resolve(resolveDir, path), sideEffects: false }
          : undefined,
      ),
  },
];
