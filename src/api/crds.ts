import type { TSchema } from 'typebox';
import { CellSchema } from './cell.ts';
import { ConditionType } from './conditions.ts';
import { InstanceSchema } from './instance.ts';
import { Label } from './keys.ts';
import type { KubeObject } from './objects.ts';
import { type ApiResource, cells, instances, workloadDeployments, workloads } from './resources.ts';
import { WorkloadSchema } from './workload.ts';
import { WorkloadDeploymentSchema } from './workload-deployment.ts';

interface Column {
  name: string;
  type: string;
  jsonPath: string;
}

interface CustomKind {
  resource: ApiResource;
  schema: TSchema;
  scope: 'Namespaced' | 'Cluster';
  shortNames?: string[];
  columns: Column[];
}

const column = (name: string, jsonPath: string, type = 'string'): Column => ({ name, type, jsonPath });
const condition = (type: string, field = 'status'): string =>
  `.status.conditions[?(@.type=="${type}")].${field}`;

const rolloutColumns = [
  column('Desired', '.status.desiredReplicas', 'integer'),
  column('Ready', '.status.readyReplicas', 'integer'),
  column('Up-to-date', '.status.updatedReplicas', 'integer'),
  column('Available', condition(ConditionType.available)),
  column('Reason', condition(ConditionType.available, 'reason')),
];

export const CUSTOM_KINDS: readonly CustomKind[] = [
  { resource: workloads, schema: WorkloadSchema, scope: 'Namespaced', columns: rolloutColumns },
  {
    resource: workloadDeployments,
    schema: WorkloadDeploymentSchema,
    scope: 'Namespaced',
    shortNames: ['wd'],
    columns: [column('City', '.spec.cityCode'), ...rolloutColumns],
  },
  {
    resource: instances,
    schema: InstanceSchema,
    scope: 'Namespaced',
    columns: [
      column('Ready', condition(ConditionType.ready)),
      column('Data', condition(ConditionType.referencedDataReady, 'reason')),
    ],
  },
  {
    resource: cells,
    schema: CellSchema,
    scope: 'Cluster',
    columns: [
      column('City', `.metadata.labels.${Label.city.replaceAll('.', '\\.')}`),
      column('Reachable', condition(ConditionType.reachable)),
      column('Heartbeat', '.status.lastHeartbeatTime', 'date'),
      column('Version', '.status.version'),
    ],
  },
];

/** The API server prunes unknown fields itself, and refuses a schema that forbids them. */
function structural(schema: TSchema): unknown {
  return JSON.parse(
    JSON.stringify(schema, (key, value) =>
      key === 'additionalProperties' && value === false ? undefined : value,
    ),
  );
}

export function customResourceDefinitions(): (KubeObject & { spec: object })[] {
  return CUSTOM_KINDS.map(
    ({ resource: { apiVersion, kind, plural }, schema, scope, shortNames, columns }) => {
      const [group, version] = apiVersion.split('/');
      return {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `${plural}.${group}` },
        spec: {
          group,
          scope,
          names: { kind, plural, singular: kind.toLowerCase(), shortNames },
          versions: [
            {
              name: version,
              served: true,
              storage: true,
              subresources: { status: {} },
              additionalPrinterColumns: [...columns, column('Age', '.metadata.creationTimestamp', 'date')],
              schema: { openAPIV3Schema: structural(schema) },
            },
          ],
        },
      };
    },
  );
}
