import type { SourceKind } from '../api/sources.ts';

/** A place in a spec that names a source. */
export interface Site {
  readonly kind: SourceKind;
  /** The field that holds the name. */
  readonly name: string;
  /** The field that narrows the use to some keys: one `key`, or a list of `items`. */
  readonly keys?: 'key' | 'items';
  /** Whether Kubernetes honours `optional` here. */
  readonly mayBeOptional?: boolean;
  readonly pull?: boolean;
}

/** How to walk a spec: into named fields, into each element of a list, or to a site. */
export type Walk =
  | { readonly fields: readonly (readonly [string, Walk])[] }
  | { readonly each: Walk }
  | { readonly site: Site };

const fields = (walks: Record<string, Walk>): Walk => ({ fields: Object.entries(walks) });
const listOf = (walks: Record<string, Walk>): Walk => ({ each: fields(walks) });
const data = (kind: SourceKind, keys?: Site['keys'], name = 'name'): Walk => ({
  site: { kind, name, keys, mayBeOptional: true },
});
const credential = (name = 'name'): Walk => ({ site: { kind: 'Secret', name } });

const containers = listOf({
  env: listOf({
    valueFrom: fields({ configMapKeyRef: data('ConfigMap', 'key'), secretKeyRef: data('Secret', 'key') }),
  }),
  envFrom: listOf({ configMapRef: data('ConfigMap'), secretRef: data('Secret') }),
});
const imagePullSecrets: Walk = { each: { site: { kind: 'Secret', name: 'name', pull: true } } };
const fileVolumes = { configMap: data('ConfigMap', 'items'), secret: data('Secret', 'items', 'secretName') };
const driver = fields({ secretRef: credential() });

export const POD_SPEC = fields({
  containers,
  initContainers: containers,
  ephemeralContainers: containers,
  imagePullSecrets,
  volumes: listOf({
    ...fileVolumes,
    projected: fields({
      sources: listOf({ configMap: data('ConfigMap', 'items'), secret: data('Secret', 'items') }),
    }),
    azureFile: credential('secretName'),
    csi: fields({ nodePublishSecretRef: credential() }),
    cephfs: driver,
    cinder: driver,
    flexVolume: driver,
    iscsi: driver,
    rbd: driver,
    scaleIO: driver,
    storageos: driver,
  }),
});

export const INSTANCE_SPEC = fields({
  runtime: fields({ sandbox: fields({ containers, imagePullSecrets }) }),
  volumes: listOf(fileVolumes),
});
