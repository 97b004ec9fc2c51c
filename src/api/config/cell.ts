import * as Type from 'typebox';
import { MapOf, OneOf, Struct } from '../schema.ts';

const { Optional } = Type;

const InstanceTypeSchema = Struct({
  cpu: Type.Number({ minimum: 0, description: 'Cores to request.' }),
  memoryMiB: Type.Integer({ minimum: 0, description: 'Memory to request.' }),
});

const DiskTypeSchema = Struct({
  storageClassName: Optional(Type.String({ description: "Absent means the cluster's default class." })),
  filesystem: Type.String({ default: 'ext4', description: 'The filesystem that this class provides.' }),
});

/** The `cell` key. A project publishes it to every cell, with that cell's name and city. */
export const CellSettingsSchema = Struct(
  {
    name: Type.String({ default: 'local', description: "This cell's name, until a project publishes one." }),
    city: Optional(
      Type.String({ description: 'With `local` delivery, the one city to serve. Absent means any.' }),
    ),
    runtime: OneOf(['statefulset', 'external'], {
      default: 'statefulset',
      description: 'With `external`, another provider creates Instances and refgate only gates them.',
    }),
    instanceTypes: MapOf(InstanceTypeSchema, {
      default: { 'datumcloud/d1-standard-2': { cpu: 1, memoryMiB: 2048 } },
      description: 'What each instance type requests. Containers that state no resources share it evenly.',
    }),
    diskTypes: MapOf(DiskTypeSchema, {
      default: { 'pd-standard': { filesystem: 'ext4' } },
      description: 'The storage behind each disk type.',
    }),
    networks: Type.Array(Type.String(), {
      default: ['default'],
      description: "The network names that stand for the cell's Pod network.",
    }),
  },
  { default: {} },
);

export type RunnerSettings = Type.Static<typeof CellSettingsSchema>;
