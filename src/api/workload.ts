import * as Type from 'typebox';
import { InstanceSpecSchema } from './instance.ts';
import { Conditions, Int32, IntOrString, OneOf, objectFields, StringMap, Strings, Struct } from './schema.ts';

const { Optional } = Type;

export const TemplateSchema = Struct(
  {
    metadata: Optional(Struct({ labels: Optional(StringMap), annotations: Optional(StringMap) })),
    spec: InstanceSpecSchema,
  },
  { description: 'What each instance runs. A change rolls the instances.' },
);

const MetricTarget = Struct({
  value: Optional(IntOrString),
  averageValue: Optional(IntOrString),
  averageUtilization: Optional(Int32),
});

export const ScaleSettingsSchema = Struct(
  {
    minReplicas: Int32,
    maxReplicas: Optional(Int32),
    instanceManagementPolicy: Optional(OneOf(['OrderedReady'], { default: 'OrderedReady' })),
    metrics: Optional(
      Type.Array(Struct({ resource: Optional(Struct({ name: Type.String(), target: MetricTarget })) })),
    ),
  },
  { description: 'How many instances run in each cell.' },
);

const PlacementSchema = Struct({
  name: Type.String(),
  cityCodes: Strings,
  scaleSettings: ScaleSettingsSchema,
});

const count = (description: string): Type.TOptional<Type.TInteger> => Optional(Type.Integer({ description }));

export const CountsSchema = Struct({
  desiredReplicas: count('Instances that should exist.'),
  replicas: count('Instances that exist.'),
  currentReplicas: count('Instances that have passed the gate.'),
  readyReplicas: count('Instances that are ready.'),
  updatedReplicas: count('Instances of the latest revision that have passed the gate.'),
  blockedReplicas: count('Instances held at the gate for their data.'),
});

export const WorkloadSchema = Struct(
  {
    ...objectFields,
    spec: Struct({ template: TemplateSchema, placements: Type.Array(PlacementSchema) }),
    status: Optional(
      Struct({
        conditions: Conditions,
        observedGeneration: Optional(Type.Integer()),
        deployments: Optional(Type.Integer()),
        ...CountsSchema.properties,
        placements: Optional(
          Type.Array(Struct({ name: Type.String(), conditions: Conditions, ...CountsSchema.properties })),
        ),
      }),
    ),
  },
  { description: 'A template and the cities where it runs.' },
);

export type Template = Type.Static<typeof TemplateSchema>;
export type ScaleSettings = Type.Static<typeof ScaleSettingsSchema>;
export type Placement = Type.Static<typeof PlacementSchema>;
export type Counts = Type.Static<typeof CountsSchema>;
export type Workload = Type.Static<typeof WorkloadSchema>;
export type WorkloadStatus = NonNullable<Workload['status']>;
