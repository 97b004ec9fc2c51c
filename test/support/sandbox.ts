import { afterAll, beforeAll } from 'vitest';
import { Sandbox, type SandboxOptions } from '../../src/sandbox/sandbox.ts';

/** One API server with refgate's CRDs and RBAC, and nothing running on it. Spread it, then add what you need. */
export const API_SERVER_ONLY = { cells: {}, roles: [], controllers: false, nodes: false } as const;

/** Runs a sandbox for the file or `describe` block. With `KEEP_SANDBOX=DIR`, its logs stay there. */
export function useSandbox(options: SandboxOptions | (() => Promise<SandboxOptions>) = {}): () => Sandbox {
  let sandbox: Sandbox | undefined;
  beforeAll(async () => {
    const chosen = typeof options === 'function' ? await options() : options;
    sandbox = await Sandbox.start({ dir: process.env.KEEP_SANDBOX, ...chosen });
  });
  afterAll(() => sandbox?.stop());
  return () => {
    if (!sandbox) throw new Error('the sandbox has not started');
    return sandbox;
  };
}
