import * as Type from 'typebox';
import type { Fault } from '../faults.ts';
import { CELL_NAMESPACE } from '../keys.ts';
import { withoutNulls } from '../objects.ts';
import { OneOf, Struct } from '../schema.ts';
import { type Checked, validator } from '../validator.ts';
import { admissionKeys } from './admission.ts';
import { CellSettingsSchema } from './cell.ts';
import { deliveryKeys } from './delivery.ts';
import { serverKeys } from './servers.ts';

export const ROLES = ['webhook', 'project', 'cell'] as const;
export type RoleName = (typeof ROLES)[number];

export const ConfigSchema = Struct({
  apiVersion: Type.Optional(OneOf(['apiserver.config.datumapis.com/v1alpha1'])),
  kind: Type.Optional(OneOf(['WorkloadOperator'])),
  namespace: Type.String({
    default: CELL_NAMESPACE,
    pattern: '^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$',
    description: 'The namespace that refgate runs in.',
  }),
  serviceAccount: Type.String({
    default: 'refgate',
    pattern: '^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$',
    description: 'The ServiceAccount that refgate runs as.',
  }),
  logLevel: OneOf(['debug', 'info', 'warn', 'error'], { default: 'info' }),
  watchSeconds: Type.Integer({
    default: 30,
    minimum: 1,
    description:
      'Watches are renewed after one to two times this long, which bounds the wait on a silent one.',
  }),
  featureFlags: Struct(
    {
      enableReferencedDataGate: Type.Boolean({
        default: true,
        description: 'Whether the runner gates its Pods.',
      }),
    },
    { default: {} },
  ),
  ...admissionKeys,
  ...serverKeys,
  ...deliveryKeys,
  cell: CellSettingsSchema,
});

export type Config = Type.Static<typeof ConfigSchema>;

const check = validator(ConfigSchema, { useDefaults: true });

/** Checks parsed settings and fills in the defaults. */
export function checkConfig(settings: unknown): Checked<Config> {
  const checked = check(withoutNulls(settings ?? {}));
  const faults = checked.faults ?? missingCompanionKeys(checked.value);
  return faults.length > 0 ? { faults } : checked;
}

/** Like `checkConfig`, for settings that a program wrote. Throws on the faults. */
export function configOf(settings: unknown = {}): Config {
  const { value, faults } = checkConfig(settings);
  if (faults)
    throw new Error(`bad config: ${faults.map(({ field, message }) => `${field}: ${message}`).join('; ')}`);
  return value;
}

/** The usernames under which refgate itself writes. */
export function ownUsernames(config: Config): string[] {
  return [
    `system:serviceaccount:${config.namespace}:${config.serviceAccount}`,
    ...config.referencedData.resolverUsernames,
  ];
}

function missingCompanionKeys({ delivery, discovery }: Config): Fault[] {
  const faults: Fault[] = [];
  if (delivery.backend === 'karmada' && !delivery.hubKubeconfig) {
    faults.push({
      type: 'Required',
      field: 'delivery.hubKubeconfig',
      message: 'is required with the karmada back end',
    });
  }
  if ((discovery.mode === 'milo') !== (discovery.kubeconfigDir !== undefined)) {
    faults.push({
      type: 'Invalid',
      field: 'discovery.kubeconfigDir',
      message: 'must be set exactly when discovery.mode is milo',
    });
  }
  return faults;
}
