// What refgate stores as JSON in annotations. Unknown fields pass, so that a cell can lag its project.
import * as Type from 'typebox';
import { canonicalJson } from './canonical.ts';
import { Annotation } from './keys.ts';
import type { KubeObject } from './objects.ts';
import { MapOf, Strings } from './schema.ts';
import { TOKEN_PATTERN } from './sources.ts';
import { validator } from './validator.ts';

export interface AnnotationRecord<T> {
  readonly key: string;
  /** The value, or undefined when the annotation is absent or malformed. */
  read(object: KubeObject): T | undefined;
  isMalformed(object: KubeObject): boolean;
  format(value: T): string;
}

function record<S extends Type.TSchema>(key: string, schema: S): AnnotationRecord<Type.Static<S>> {
  const check = validator(schema);
  const read = (object: KubeObject): Type.Static<S> | undefined => {
    const text = object.metadata.annotations?.[key];
    if (text === undefined) return undefined;
    try {
      return check(JSON.parse(text)).value;
    } catch {
      return undefined;
    }
  };
  return {
    key,
    read,
    isMalformed: (object) => object.metadata.annotations?.[key] !== undefined && read(object) === undefined,
    format: canonicalJson,
  };
}

const Tokens = Type.Array(Type.String({ pattern: TOKEN_PATTERN }));
/** Source token → the source's resourceVersion in the project. */
const Versions = MapOf(Type.String({ pattern: '^\\d+$' }));

const ResolvedSchema = Type.Object({
  /** The fingerprint of the template that was resolved. */
  template: Type.String(),
  /** Where it was resolved for. Retained sources do not follow a move. */
  city: Type.Optional(Type.String()),
  /** The oldest companions on which an instance of this revision may start. */
  versions: Versions,
  /** Sources that only earlier revisions use, kept until those are gone. */
  retained: Type.Optional(Tokens),
  /** The keyed hash that instances get as `CONFIG_HASH`. */
  configHash: Type.Optional(Type.String()),
});

const ObservedInputSchema = Type.Object({
  /** The object that this is about. */
  uid: Type.Optional(Type.String()),
  /** Names the hash key, so that a new key is not taken for new data. */
  key: Type.String(),
  /** The fingerprint of the references, so that a template edit is not taken for new data. */
  references: Type.String(),
  /** The keyed hash of the data that the current revision started on. */
  hash: Type.String(),
  /** The newest source versions that are known to give `hash`. */
  versions: Versions,
  /** The hash that refgate last put in the template, if it has rolled the workload. */
  stamped: Type.Optional(Type.String()),
});

const RosterSchema = Type.Object({
  epoch: Type.Integer(),
  size: Type.Integer(),
  majority: Type.Integer(),
  members: Type.Array(
    Type.Object({
      name: Type.String(),
      cell: Type.String(),
      city: Type.String(),
      address: Type.Optional(Type.String()),
      ready: Type.Boolean(),
    }),
  ),
});

export type Resolved = Type.Static<typeof ResolvedSchema>;
export type ObservedInput = Type.Static<typeof ObservedInputSchema>;
export type Roster = Type.Static<typeof RosterSchema>;

export const expectedRecord = record(Annotation.expected, Tokens);
export const errorRecord = record(
  Annotation.error,
  Type.Object({ reason: Type.String(), message: Type.String() }),
);
export const resolvedRecord = record(Annotation.resolved, ResolvedSchema);
export const observedInputRecord = record(Annotation.observedInput, ObservedInputSchema);
export const rosterRecord = record(Annotation.members, RosterSchema);
export const referencedByRecord = record(Annotation.referencedBy, Strings);
export const heldByRecord = record(Annotation.heldBy, Strings);
