import { ConfigSchema } from '../../src/api/config/config.ts';
import { CUSTOM_KINDS } from '../../src/api/crds.ts';
import { InstanceSpecSchema } from '../../src/api/instance.ts';
import { ConditionSchema } from '../../src/api/schema.ts';
import { code, table } from './markdown.ts';

interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
}

/** Shapes that several kinds share. Each has one section, to which the others link. */
const SHARED: Record<string, Schema> = { InstanceSpec: InstanceSpecSchema, Condition: ConditionSchema };

function sharedName({ properties = {} }: Schema): string | undefined {
  const fields = (of: object = {}): string => Object.keys(of).join();
  return Object.keys(SHARED).find((name) => fields(SHARED[name]?.properties) === fields(properties));
}

function typeOf(schema: Schema): string {
  const shared = sharedName(schema);
  if (shared) return `[${shared}](#${shared.toLowerCase()})`;
  if (schema.enum) return schema.enum.map((value) => code(String(value))).join(', ');
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  if (typeof schema.additionalProperties === 'object') return `map of ${typeOf(schema.additionalProperties)}`;
  return schema.type ?? 'any';
}

function rowsOf({ properties = {}, required = [] }: Schema, prefix = ''): string[][] {
  return Object.entries(properties).flatMap(([key, field]) => {
    const inner = field.items ?? field;
    const nested = sharedName(inner) ? [] : rowsOf(inner, `${prefix}${key}${field.items ? '[]' : ''}.`);
    const fallback =
      field.default === undefined
        ? required.includes(key)
          ? 'required'
          : ''
        : code(JSON.stringify(field.default));
    const isBareGroup = nested.length > 0 && !field.items && !field.description && fallback !== 'required';
    return isBareGroup
      ? nested
      : [[code(prefix + key), typeOf(field), fallback, field.description ?? ''], ...nested];
  });
}

const fieldTable = (schema: Schema): string => table(['Field', 'Type', 'Default', 'Meaning'], rowsOf(schema));

export function configPage(): string[] {
  return [
    '# Config file',
    'The YAML file that `--config` names. Every key may be left out, and an unknown one stops start-up. It is read once.',
    fieldTable(ConfigSchema),
  ];
}

export function apiPage(): string[] {
  const kinds = CUSTOM_KINDS.flatMap(({ resource: { apiVersion, kind }, schema, scope }) => {
    const { description, properties: { spec, status } = {} } = schema as Schema;
    return [
      `## ${kind}`,
      `${code(apiVersion)}, ${scope === 'Cluster' ? 'cluster-scoped' : 'namespaced'}. ${description}`,
      fieldTable({ properties: { spec, status } as Record<string, Schema>, required: ['spec'] }),
    ];
  });
  return [
    '# API',
    'The fields of the custom resources. A required field is required only where its parent is present. [Admission](../admission.md) has the rules that a schema cannot state.',
    ...kinds,
    ...Object.entries(SHARED).flatMap(([name, schema]) => [`## ${name}`, fieldTable(schema)]),
  ];
}
