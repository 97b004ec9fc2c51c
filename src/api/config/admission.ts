import * as Type from 'typebox';
import { OneOf, Struct } from '../schema.ts';
import { SOURCE_KINDS } from '../sources.ts';

const { Optional } = Type;
const Name = Type.String({ minLength: 1 });

export const PRESETS = ['argo-rollouts', 'knative', 'openkruise', 'keda'] as const;

const TrustedSourcesSchema = Type.Array(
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

const choices = (description: string): Type.TOptional<Type.TArray<Type.TString>> =>
  Optional(Type.Array(Name, { minItems: 1, description }));
const Gibibytes = Type.Integer({ minimum: 1 });

const CatalogSchema = Struct(
  {
    instanceTypes: choices('The instance types on offer. A template must then name one.'),
    diskTypes: choices('The disk types on offer.'),
    diskImages: choices('The images that may populate a disk.'),
    filesystems: choices('The filesystems that may populate a disk.'),
    diskSize: Optional(
      Struct(
        { minGi: Gibibytes, maxGi: Gibibytes, minImageGi: Optional(Gibibytes) },
        {
          description: 'Disks come in whole Gi within these bounds. `minImageGi` is for those with an image.',
        },
      ),
    ),
    forbidResources: Optional(Type.Boolean({ description: 'The instance type alone sizes an instance.' })),
    requireNetwork: Optional(Type.Boolean({ description: 'Every template needs a network interface.' })),
  },
  { default: {}, description: "One provider's product limits. Each is off until set." },
);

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
  catalog: CatalogSchema,
};

export type Catalog = Type.Static<typeof CatalogSchema>;
export type TrustedSources = Type.Static<typeof TrustedSourcesSchema>;
export type ConfiguredKind = Type.Static<typeof ConfiguredKindSchema>;
