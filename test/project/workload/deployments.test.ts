import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deploymentName, newDeployment, wantedSpecs } from '../../../src/project/workload/deployments.ts';
import { rosterOf } from '../../../src/project/workload/roster.ts';
import { workload } from '../../support/workload.ts';

const specOf = (name: string, city: string) =>
  wantedSpecs(workload({ namespace: 'shop', name, cities: [city] }))[0] ?? expect.fail();

test('every name can name a StatefulSet and a Service, and every label is valid', () => {
  const names = fc.stringMatching(/^[a-z0-9]([a-z0-9.-]{0,200}[a-z0-9])?$/, { size: 'large' });
  fc.assert(
    fc.property(
      names,
      fc.stringMatching(/^[A-Za-z0-9]([\w.-]{0,20}[A-Za-z0-9])?$/),
      fc.boolean(),
      (name, city, taken) => {
        const spec = specOf(name, city);
        const chosen = deploymentName(spec, () => taken);
        expect(chosen).toMatch(/^[a-z]([-a-z0-9]{0,50}[a-z0-9])?$/);
        const { labels = {} } = newDeployment(workload({ namespace: 'shop', name }), spec, chosen).metadata;
        for (const value of Object.values(labels))
          expect(value).toMatch(/^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('long names that differ only at the end stay apart', () => {
  const [one, two] = ['1', '2'].map((last) =>
    deploymentName(specOf('x'.repeat(60) + last, 'DFW'), () => false),
  );
  expect(one).not.toBe(two);
});

test('a roster counts what is desired, and a silent cell has no ready member', () => {
  const [spec] = wantedSpecs(workload({ namespace: 'shop', replicas: 2 }));
  const report = {
    revision: 'r',
    desiredReplicas: 900,
    inUse: [],
    instances: [{ name: 'web-0', ready: true, updated: true, address: '10.0.0.1' }],
  };
  const cells = [
    { name: 'a', live: true, report },
    { name: 'b', live: false, report },
  ];
  const deployment = { metadata: { name: 'web' }, spec: spec ?? expect.fail(), status: { cells } };
  const roster = rosterOf(
    [deployment, { ...deployment, metadata: { name: 'xyz' }, status: { cells: [] } }],
    1000,
  );
  expect(roster).toMatchObject({ epoch: 1000, size: 6, majority: 4 });
  expect(roster.members.filter(({ ready }) => ready)).toEqual([
    { name: 'web-0', cell: 'a', city: 'DFW', address: '10.0.0.1', ready: true },
  ]);
});
