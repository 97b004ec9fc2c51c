import * as Type from 'typebox';
import { OneOf, Struct } from '../schema.ts';

const { Optional } = Type;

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
  },
  { default: {} },
);
