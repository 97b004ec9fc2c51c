import type { Catalog } from '../../api/config/admission.ts';
import { Annotation, Label, REFGATE_GROUP } from '../../api/keys.ts';
import type { Template } from '../../api/workload.ts';
import { isSetting } from './annotations.ts';
import type { Field } from './field.ts';
import { checkNetworks } from './networks.ts';
import { checkRuntime } from './runtime.ts';
import { checkSshKeys } from './ssh-keys.ts';
import { ANNOTATION_KEY, LABEL_KEY, LABEL_VALUE } from './syntax.ts';
import { checkVolumes } from './volumes.ts';

const OWN_LABELS: ReadonlySet<string> = new Set(Object.values(Label));
const OWN_ANNOTATIONS: ReadonlySet<string> = new Set(
  Object.values(Annotation).filter((key) => key !== Annotation.restartedAt && key !== Annotation.sshKeys),
);

export function checkTemplate({ metadata = {}, spec }: Template, field: Field, catalog: Catalog): void {
  const sshKeys = metadata.annotations?.[Annotation.sshKeys];
  if (sshKeys?.trim()) checkSshKeys(sshKeys, field.child('metadata.annotations').at(Annotation.sshKeys));
  else if (spec.runtime.virtualMachine) {
    field
      .child('metadata.annotations')
      .at(Annotation.sshKeys)
      .report('Required', 'is required for a virtual machine; add a line username:public key');
  }
  checkMetadata(metadata, field.child('metadata'));
  checkVolumes(spec, field.child('spec.volumes'), catalog);
  checkRuntime(spec, field.child('spec.runtime'), catalog);
  checkNetworks(spec.networkInterfaces, field.child('spec.networkInterfaces'), catalog);
}

function checkMetadata(
  { labels = {}, annotations = {} }: NonNullable<Template['metadata']>,
  field: Field,
): void {
  const reserved = 'is set by refgate; remove it';
  for (const [key, value] of Object.entries(labels)) {
    const at = field.child('labels').at(key);
    at.require(key, LABEL_KEY);
    at.accept(value, LABEL_VALUE);
    if (OWN_LABELS.has(key) || key.startsWith(`${REFGATE_GROUP}/`)) at.report('Forbidden', reserved);
  }
  for (const key of Object.keys(annotations)) {
    const at = field.child('annotations').at(key);
    at.require(key, ANNOTATION_KEY);
    if (OWN_ANNOTATIONS.has(key) && !isSetting(key)) at.report('Forbidden', reserved);
  }
}
