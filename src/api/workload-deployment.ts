import * as Type from 'typebox';
import { Location } from './instance.ts';
import { BlockerSchema, Conditions, OneOf, objectFields, Strings, Struct } from './schema.ts';
import { SOURCE_KINDS } from './sources.ts';
import { CountsSchema, ScaleSettingsSchema, TemplateSchema } from './workload.ts';

const { Optional } = Type;
const Text = Type.String();

const InstanceReportSchema = Struct({
  name: Text,
  ready: Type.Boolean(),
  updated: Type.Boolean(),
  address: Optional(Text),
  blocker: Optional(BlockerSchema),
});

const CellReportSchema = Struct(
  {
    revision: Type.String({ description: 'The revision that `updatedReplicas` and `inUse` are about.' }),
    ...CountsSchema.properties,
    instances: Type.Array(InstanceReportSchema),
    inUse: Type.Array(Text, { description: 'The sources that instances of other revisions still use.' }),
    blocker: Optional(BlockerSchema),
  },
  { description: 'What one cell runs. Written by that cell.' },
);

const CellStandingSchema = Struct({
  name: Text,
  live: Type.Boolean({
    description: 'False while the cell is unreachable or silent. Its report is then the last one heard.',
  }),
  missing: Optional(Strings),
  blocker: Optional(BlockerSchema),
  report: Optional(CellReportSchema),
});

const SourceStandingSchema = Struct({
  kind: OneOf(SOURCE_KINDS),
  name: Text,
  optional: Type.Boolean({ description: 'An optional source with a blocker is skipped.' }),
  blocker: Optional(BlockerSchema),
});

export const WorkloadDeploymentSchema = Struct(
  {
    ...objectFields,
    spec: Struct({
      workloadRef: Struct({ name: Text, uid: Text }),
      placementName: Text,
      cityCode: Text,
      template: TemplateSchema,
      scaleSettings: ScaleSettingsSchema,
    }),
    status: Optional(
      Struct({
        conditions: Conditions,
        observedGeneration: Optional(Type.Integer()),
        location: Location,
        ...CountsSchema.properties,
        sources: Optional(Type.Array(SourceStandingSchema, { description: 'How each reference resolved.' })),
        cells: Optional(
          Type.Array(CellStandingSchema, {
            description: 'Each placed cell, with the companions that it lacks.',
          }),
        ),
        report: Optional(CellReportSchema),
      }),
    ),
  },
  { description: 'One placement of a Workload in one city.' },
);

export type InstanceReport = Type.Static<typeof InstanceReportSchema>;
export type CellReport = Type.Static<typeof CellReportSchema>;
export type CellStanding = Type.Static<typeof CellStandingSchema>;
export type SourceStanding = Type.Static<typeof SourceStandingSchema>;
export type WorkloadDeployment = Type.Static<typeof WorkloadDeploymentSchema>;
export type DeploymentStatus = NonNullable<WorkloadDeployment['status']>;
