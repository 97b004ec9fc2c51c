// Written out from the Kubernetes API reference, not derived from the collector, so that it can catch an omission.
const ref = (name: string) => ({ secretRef: { name } });

const VOLUMES = {
  'secret.secretName': (name) => ({ secret: { secretName: name } }),
  'configMap.name': (name) => ({ configMap: { name } }),
  'projected.sources[0].secret.name': (name) => ({ projected: { sources: [{ secret: { name } }] } }),
  'projected.sources[0].configMap.name': (name) => ({ projected: { sources: [{ configMap: { name } }] } }),
  'azureFile.secretName': (name) => ({ azureFile: { secretName: name, shareName: 's' } }),
  'csi.nodePublishSecretRef.name': (name) => ({
    csi: { driver: 'csi.example', nodePublishSecretRef: { name } },
  }),
  'cephfs.secretRef.name': (name) => ({ cephfs: { monitors: ['m'], ...ref(name) } }),
  'cinder.secretRef.name': (name) => ({ cinder: { volumeID: 'v', ...ref(name) } }),
  'flexVolume.secretRef.name': (name) => ({ flexVolume: { driver: 'example/flex', ...ref(name) } }),
  'iscsi.secretRef.name': (name) => ({
    iscsi: { targetPortal: 'p', iqn: 'iqn.2001-04.com.example:disk', lun: 0, ...ref(name) },
  }),
  'rbd.secretRef.name': (name) => ({ rbd: { monitors: ['m'], image: 'i', ...ref(name) } }),
  'scaleIO.secretRef.name': (name) => ({
    scaleIO: { gateway: 'g', system: 's', volumeName: 'v', ...ref(name) },
  }),
  'storageos.secretRef.name': (name) => ({ storageos: { volumeName: 'v', ...ref(name) } }),
};

const ENVIRONMENT = {
  'env[0].valueFrom.secretKeyRef.name': (name) => ({
    env: [{ name: 'A', valueFrom: { secretKeyRef: { name, key: 'k' } } }],
  }),
  'env[0].valueFrom.configMapKeyRef.name': (name) => ({
    env: [{ name: 'A', valueFrom: { configMapKeyRef: { name, key: 'k' } } }],
  }),
  'envFrom[0].secretRef.name': (name) => ({ envFrom: [{ secretRef: { name, optional: true } }] }),
  'envFrom[0].configMapRef.name': (name) => ({ envFrom: [{ configMapRef: { name } }] }),
};

const image = 'registry.example/app:1';
const containers = [{ name: 'app', image }];
const site = (path: string, spec: (name: string) => object) => ({
  path,
  kind: path.includes('configMap') ? 'ConfigMap' : 'Secret',
  spec: (name: string) => ({ containers, ...spec(name) }),
});

/** Each place in a PodSpec that names a source, and a valid PodSpec that uses just that one. */
export const SITES = [
  ...['containers', 'initContainers', 'ephemeralContainers'].flatMap((list) =>
    Object.entries(ENVIRONMENT).map(([path, use]) =>
      site(`${list}[0].${path}`, (name) => ({ [list]: [{ name: 'reader', image, ...use(name) }] })),
    ),
  ),
  site('imagePullSecrets[0].name', (name) => ({ imagePullSecrets: [{ name }] })),
  ...Object.entries(VOLUMES).map(([path, use]) =>
    site(`volumes[0].${path}`, (name) => ({ volumes: [{ name: 'data', ...use(name) }] })),
  ),
];
