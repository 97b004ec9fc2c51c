import type { Container } from '../../api/instance.ts';
import type { Field } from './field.ts';
import { checkQuantity } from './quantity.ts';
import { DATA_KEY, DNS_SUBDOMAIN, ENV_NAME, ENV_PREFIX } from './syntax.ts';

type ValueFrom = NonNullable<NonNullable<Container['env']>[number]['valueFrom']>;

const POD_FIELDS = [
  'metadata.name',
  'metadata.namespace',
  'metadata.uid',
  "metadata.labels['<key>']",
  "metadata.annotations['<key>']",
  'spec.nodeName',
  'spec.serviceAccountName',
  'status.hostIP',
  'status.hostIPs',
  'status.podIP',
  'status.podIPs',
];

const RESOURCE_FIELD = {
  test: (text: string): boolean =>
    /^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.+)$/.test(text),
  advice: 'a request or limit such as limits.cpu or requests.memory',
};

export function checkEnvironment({ env, envFrom }: Container, field: Field): void {
  field.child('env').each(env, ({ name, value, valueFrom }, at) => {
    at.child('name').require(name, ENV_NAME);
    if (valueFrom && value)
      at.child('valueFrom').report('Forbidden', 'cannot stand beside value; remove one');
    if (valueFrom) checkValueFrom(valueFrom, at.child('valueFrom'));
  });
  field.child('envFrom').each(envFrom, (entry, at) => {
    at.exactlyOne(entry, ['configMapRef', 'secretRef']);
    if (entry.configMapRef) at.child('configMapRef.name').require(entry.configMapRef.name, DNS_SUBDOMAIN);
    if (entry.secretRef) at.child('secretRef.name').require(entry.secretRef.name, DNS_SUBDOMAIN);
    at.child('prefix').accept(entry.prefix, ENV_PREFIX);
  });
}

function checkValueFrom(source: ValueFrom, field: Field): void {
  field.exactlyOne(source, ['configMapKeyRef', 'secretKeyRef', 'fieldRef', 'resourceFieldRef']);
  for (const site of ['configMapKeyRef', 'secretKeyRef'] as const) {
    if (!source[site]) continue;
    field.child(`${site}.name`).require(source[site].name, DNS_SUBDOMAIN);
    field.child(`${site}.key`).require(source[site].key, DATA_KEY);
  }
  const { fieldRef, resourceFieldRef } = source;
  if (fieldRef) {
    field.child('fieldRef.apiVersion').oneOf(fieldRef.apiVersion || undefined, ['v1']);
    field
      .child('fieldRef.fieldPath')
      .oneOf(fieldRef.fieldPath.replace(/^([\w.]+)\['[-\w./]+'\]$/, "$1['<key>']"), POD_FIELDS);
  }
  if (resourceFieldRef) {
    const { resource, divisor } = resourceFieldRef;
    field.child('resourceFieldRef.resource').require(resource, RESOURCE_FIELD);
    if (divisor !== undefined) checkQuantity(divisor, field.child('resourceFieldRef.divisor'));
  }
}
