import * as Type from 'typebox';
import { OneOf, Struct } from '../schema.ts';
import { SOURCE_KINDS } from '../sources.ts';

const { Optional } = Type;
const Name = Type.String({ minLength: 1 });

export const PRESETS = ['argo-rollouts', 'knative', 'openkruise', 'keda'] as const;

export const TrustedSourcesSchema = Type.Array(
  Struct({
    kind: OneOf(SOURCE_KINDS),
    name: Name,
    namespace: Optional(Type.String({ minLength: 1, description: 'Absent means every namespace.' })),
  }),
  { default: [], description: 'Sources that need no right. They are never copied or awaited.' },
);

const ConfiguredKindSchema = Struct({
  group: Name,
  kind: Name,
  path: Type.String({
    pattern: '^\\.?[^.\\s]+(\\.[^.\\s]+)*$',
    description: 'The dotted path of the PodSpec.',
  }),
  plural: Optional(
    Type.String({ description: "The resource's name. Defaults to the kind's English plural." }),
  ),
});

/** The top-level keys that decide what is admitted. */
export const admissionKeys = {
  trustedUsers: Type.Array(Name, {
    default: [],
    description: 'Usernames that are exempt from access checks.',
  }),
  trustedSources: TrustedSourcesSchema,
  presets: Type.Array(OneOf(PRESETS), { default: [], description: 'Well-known CRDs to cover.' }),
  kinds: Type.Array(ConfiguredKindSchema, {
    default: [],
    description: 'Other CRDs with a PodSpec to cover.',
  }),
  catalog: Struct({}, { default: {}, description: "One provider's product limits. Each is off until set." }),
};

export type TrustedSources = Type.Static<typeof TrustedSourcesSchema>;
export type ConfiguredKind = Type.Static<typeof ConfiguredKindSchema>;
