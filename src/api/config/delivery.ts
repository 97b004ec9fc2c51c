import * as Type from 'typebox';
import { OneOf, Struct } from '../schema.ts';

const { Optional } = Type;

export const DEFAULT_LIMITS = { perObjectLimitBytes: 256 * 1024, aggregateLimitBytes: 1024 * 1024 } as const;

/** The top-level keys of the project role. */
export const deliveryKeys = {
  referencedData: Struct(
    {
      perObjectLimitBytes: Type.Integer({
        default: DEFAULT_LIMITS.perObjectLimitBytes,
        description: 'The largest source that is copied, keys included. Zero or less means the default.',
      }),
      aggregateLimitBytes: Type.Integer({
        default: DEFAULT_LIMITS.aggregateLimitBytes,
        description: 'The most data that is copied for one workload. Zero or less means the default.',
      }),
      resolverUsernames: Type.Array(Type.String(), {
        default: [],
        description: 'Usernames that refgate runs as, besides its ServiceAccount.',
      }),
    },
    { default: {} },
  ),
  delivery: Struct(
    {
      backend: OneOf(['local', 'direct', 'karmada'], {
        default: 'local',
        description: 'How data reaches the cells.',
      }),
      hubKubeconfig: Optional(Type.String({ description: 'The kubeconfig file of the Karmada hub.' })),
      allowKubeconfigHostAccess: Type.Boolean({
        default: false,
        description: "Lets a Cell's kubeconfig run a command or name a file on refgate's host.",
      }),
      abandonAfterSeconds: Type.Number({
        default: 110,
        minimum: 0,
        maximum: 120,
        description: 'How long a cell that does not answer may hold up a deletion.',
      }),
      silentAfterSeconds: Type.Number({
        default: 20,
        minimum: 6,
        description: 'How long after its last heartbeat a cell counts as silent.',
      }),
    },
    { default: {} },
  ),
  rotation: Struct(
    {
      debounceSeconds: Type.Number({
        default: 2,
        minimum: 0,
        description: 'How long data must hold still before a roll.',
      }),
      maxConcurrentRolls: Type.Integer({
        default: 10,
        minimum: 1,
        description: 'How many serving workloads roll at once.',
      }),
      rollTimeoutSeconds: Type.Number({
        default: 600,
        minimum: 1,
        description: 'How long a stalled roll counts against `maxConcurrentRolls`.',
      }),
    },
    { default: {} },
  ),
  discovery: Struct(
    {
      mode: OneOf(['single', 'milo'], { default: 'single', description: '`milo` serves several projects.' }),
      kubeconfigDir: Optional(
        Type.String({
          description: 'With `milo`, a folder with one `<project>.kubeconfig` each. It is followed live.',
        }),
      ),
    },
    { default: {} },
  ),
};
