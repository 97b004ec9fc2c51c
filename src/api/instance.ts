import * as Type from 'typebox';
import { Conditions, Int32, IntOrString, MapOf, OneOf, objectFields, Strings, Struct } from './schema.ts';

const { Optional } = Type;
const Text = Type.String();
const Flag = Optional(Type.Boolean());
const Named = Struct({ name: Text });
const Quantities = Optional(MapOf(IntOrString));
const Protocol = Optional(OneOf(['TCP', 'UDP', 'SCTP']));

const Attachments = Type.Array(Struct({ name: Text, mountPath: Optional(Text) }));
const Ports = Optional(Type.Array(Struct({ name: Text, port: Int32, protocol: Protocol })));

const KeyRef = Optional(Struct({ name: Optional(Text), key: Text, optional: Flag }));
const SourceRef = Optional(Struct({ name: Text, optional: Flag }));

const EnvVar = Struct({
  name: Text,
  value: Optional(Text),
  valueFrom: Optional(
    Struct({
      configMapKeyRef: KeyRef,
      secretKeyRef: KeyRef,
      fieldRef: Optional(Struct({ apiVersion: Optional(Text), fieldPath: Text })),
      resourceFieldRef: Optional(
        Struct({ containerName: Optional(Text), resource: Text, divisor: Optional(IntOrString) }),
      ),
    }),
  ),
});

const ContainerSchema = Struct({
  name: Text,
  image: Text,
  command: Optional(Strings),
  args: Optional(Strings),
  resources: Optional(Struct({ limits: Quantities, requests: Quantities })),
  env: Optional(Type.Array(EnvVar)),
  envFrom: Optional(
    Type.Array(Struct({ prefix: Optional(Text), configMapRef: SourceRef, secretRef: SourceRef })),
  ),
  volumeAttachments: Optional(Attachments),
  ports: Ports,
});

const files = {
  items: Optional(Type.Array(Struct({ key: Text, path: Text, mode: Optional(Int32) }))),
  defaultMode: Optional(Int32),
  optional: Flag,
};

const DiskSchema = Struct({
  deviceName: Optional(Text),
  template: Struct({
    spec: Struct({
      type: Optional(Type.String({ default: 'pd-standard' })),
      resources: Optional(Struct({ requests: Quantities })),
      populator: Optional(Struct({ image: Optional(Named), filesystem: Optional(Struct({ type: Text })) })),
    }),
  }),
});

const VolumeSchema = Struct({
  name: Text,
  configMap: Optional(Struct({ name: Optional(Text), ...files })),
  secret: Optional(Struct({ secretName: Optional(Text), ...files })),
  disk: Optional(DiskSchema),
});

const IngressRule = Struct({
  ports: Optional(
    Type.Array(Struct({ protocol: Protocol, port: Optional(IntOrString), endPort: Optional(Int32) })),
  ),
  from: Optional(
    Type.Array(Struct({ ipBlock: Optional(Struct({ cidr: Text, except: Optional(Strings) })) })),
  ),
});

const NetworkInterfaceSchema = Struct({
  network: Struct({ name: Text, namespace: Optional(Text) }),
  networkPolicy: Optional(Struct({ ingress: Optional(Type.Array(IngressRule)) })),
});

export const Location = Optional(Struct({ name: Optional(Text), namespace: Optional(Text) }));

export const InstanceSpecSchema = Struct({
  runtime: Struct({
    resources: Optional(Struct({ instanceType: Text, requests: Quantities })),
    sandbox: Optional(
      Struct({ imagePullSecrets: Optional(Type.Array(Named)), containers: Type.Array(ContainerSchema) }),
    ),
    virtualMachine: Optional(Struct({ volumeAttachments: Attachments, ports: Ports })),
  }),
  networkInterfaces: Optional(Type.Array(NetworkInterfaceSchema)),
  volumes: Optional(Type.Array(VolumeSchema)),
  location: Location,
  controller: Optional(Struct({ templateHash: Text, schedulingGates: Optional(Type.Array(Named)) })),
});

export const InstanceSchema = Struct(
  {
    ...objectFields,
    spec: InstanceSpecSchema,
    status: Optional(
      Struct({
        conditions: Conditions,
        controller: Optional(Struct({ observedTemplateHash: Optional(Text) })),
      }),
    ),
  },
  { description: 'One replica of a WorkloadDeployment, run by an external provider and gated by refgate.' },
);

export type Container = Type.Static<typeof ContainerSchema>;
export type Disk = Type.Static<typeof DiskSchema>;
export type Volume = Type.Static<typeof VolumeSchema>;
export type NetworkInterface = Type.Static<typeof NetworkInterfaceSchema>;
export type InstanceSpec = Type.Static<typeof InstanceSpecSchema>;
export type Instance = Type.Static<typeof InstanceSchema>;
