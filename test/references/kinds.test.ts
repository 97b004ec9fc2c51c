import { expect, test } from 'vitest';
import { KindTable } from '../../src/references/kinds.ts';
import { guardedReferences } from '../../src/references/trusted.ts';

test.each([
  ['App', 'apps'],
  ['Policy', 'policies'],
  ['Gateway', 'gateways'],
  ['Sandbox', 'sandboxes'],
  ['Batch', 'batches'],
  ['Process', 'processes'],
])('the plural of %s is %s', (kind, plural) => {
  const table = new KindTable({ kinds: [{ group: 'example.com', kind, path: '.spec.pod' }] });
  expect(table.of({ apiVersion: 'example.com/v2', kind })).toMatchObject({
    plural,
    specPath: ['spec', 'pod'],
  });
});

test('config cannot redefine a built-in kind', () => {
  const table = new KindTable({ kinds: [{ group: 'apps', kind: 'Deployment', path: 'spec.nothing' }] });
  expect(table.find('apps', 'Deployment')?.specPath).toEqual(['spec', 'template', 'spec']);
});

test('a kind is told from its namesake in another group', () => {
  const table = new KindTable({ presets: ['knative'] });
  expect(table.of({ apiVersion: 'v1', kind: 'Service' })).toBeUndefined();
  expect(table.of({ apiVersion: 'serving.knative.dev/v1', kind: 'Service' })?.plural).toBe('services');
});

test('a trusted source must match in kind, name and namespace', () => {
  const trustedSources = [
    { kind: 'ConfigMap', name: 'mesh-ca' },
    { kind: 'Secret', name: 'shared', namespace: 'shop' },
  ] as const;
  const references = ['kube-root-ca.crt', 'mesh-ca', 'shared'].flatMap((name) => [
    { kind: 'ConfigMap' as const, name },
    { kind: 'Secret' as const, name },
  ]);
  const guardedIn = (namespace: string) =>
    guardedReferences(references, namespace, { trustedSources }).map(({ kind, name }) => `${kind}/${name}`);
  expect(guardedIn('shop')).toEqual(['Secret/kube-root-ca.crt', 'Secret/mesh-ca', 'ConfigMap/shared']);
  expect(guardedIn('other')).toContain('Secret/shared');
});
