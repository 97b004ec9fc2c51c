import * as Type from 'typebox';
import { Conditions, LabelSelectorSchema, objectFields, Struct } from './schema.ts';

const { Optional } = Type;

export const CellSchema = Struct(
  {
    ...objectFields,
    spec: Struct({
      kubeconfigSecretRef: Struct(
        {
          name: Type.String({ minLength: 1 }),
          namespace: Optional(Type.String({ description: "Defaults to refgate's own namespace." })),
          key: Optional(
            Type.String({ description: "Defaults to `kubeconfig`, then to Cluster API's `value`." }),
          ),
        },
        { description: 'The Secret that holds the credential for delivery to this cell.' },
      ),
      namespaceSelector: Optional(
        Struct(LabelSelectorSchema.properties, {
          description: 'The project namespaces that may use this cell. Absent means all.',
        }),
      ),
    }),
    status: Optional(
      Struct({
        conditions: Conditions,
        clusterID: Optional(
          Type.String({
            description: "The UID of the cell's `kube-system` namespace. No other Cell may lead there.",
          }),
        ),
        lastHeartbeatTime: Optional(Type.String({ format: 'date-time' })),
        version: Optional(Type.String({ description: 'The refgate version that the cell runs.' })),
        remaining: Optional(
          Type.Array(Type.String(), {
            description: 'While the Cell is being deleted, what refgate still has there.',
          }),
        ),
      }),
    ),
  },
  { description: 'A cluster where workloads run. Its label `topology.datum.net/city-code` names its city.' },
);

export type Cell = Type.Static<typeof CellSchema>;
