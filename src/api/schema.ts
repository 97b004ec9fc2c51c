// Building blocks whose JSON Schema suits both ajv and a structural CRD.
import * as Type from 'typebox';
import type { ObjectMeta } from './objects.ts';

/** An object with no fields but the named ones. */
export function Struct<P extends Type.TProperties>(
  properties: P,
  options: Type.TObjectOptions = {},
): Type.TObject<P> {
  return Type.Object(properties, { additionalProperties: false, ...options });
}

export function MapOf<T extends Type.TSchema>(
  values: T,
  options: Type.TSchemaOptions = {},
): Type.TUnsafe<Record<string, Type.Static<T>>> {
  return Type.Unsafe({ type: 'object', additionalProperties: values, ...options });
}

export function OneOf<const T extends string>(
  values: readonly T[],
  options: Type.TSchemaOptions = {},
): Type.TUnsafe<T> {
  return Type.Unsafe({ type: 'string', enum: values, ...options });
}

export const IntOrString = Type.Unsafe<number | string>({
  anyOf: [{ type: 'integer' }, { type: 'string' }],
  'x-kubernetes-int-or-string': true,
});

export const Int32 = Type.Integer({ format: 'int32' });
export const Strings = Type.Array(Type.String());
export const StringMap = MapOf(Type.String());

/** The fields that every kind starts with. The API server checks `metadata` itself. */
export const objectFields = {
  apiVersion: Type.Optional(Type.String()),
  kind: Type.Optional(Type.String()),
  metadata: Type.Unsafe<ObjectMeta>({ type: 'object' }),
};

export const ConditionSchema = Struct({
  type: Type.String(),
  status: OneOf(['True', 'False', 'Unknown']),
  reason: Type.String(),
  message: Type.String(),
  observedGeneration: Type.Optional(Type.Integer()),
  lastTransitionTime: Type.String({ format: 'date-time' }),
});

export const Conditions = Type.Optional(
  Type.Array(ConditionSchema, { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] }),
);

/** Why something is held up. */
export const BlockerSchema = Struct({ reason: Type.String(), message: Type.String() });

export const LabelSelectorSchema = Struct({
  matchLabels: Type.Optional(StringMap),
  matchExpressions: Type.Optional(
    Type.Array(
      Struct({
        key: Type.String(),
        operator: OneOf(['In', 'NotIn', 'Exists', 'DoesNotExist']),
        values: Type.Optional(Strings),
      }),
    ),
  ),
});
