import { expect, test } from 'vitest';
import { resolvedRecord } from '../../../src/api/records.ts';
import { revisionOf } from '../../../src/api/revision.ts';
import { tokenOf } from '../../../src/api/sources.ts';
import type { WorkloadDeployment } from '../../../src/api/workload-deployment.ts';
import { consumerOf, resolvedAnnotations, stillRetained } from '../../../src/project/deployment/records.ts';
import { wantedSpecs } from '../../../src/project/workload/deployments.ts';
import { judge } from '../../../src/resolver/resolution.ts';
import { present } from '../../resolver/fixtures.ts';
import { workload } from '../../support/workload.ts';

function edited(before: WorkloadDeployment | undefined, secret: string, city = 'DFW'): WorkloadDeployment {
  const [spec] = wantedSpecs(workload({ namespace: 'shop', secrets: [secret], cities: [city] }));
  return { metadata: before?.metadata ?? { namespace: 'shop', name: 'web' }, spec: spec ?? expect.fail() };
}

function resolved(deployment: WorkloadDeployment, version = '1', configHash?: string): WorkloadDeployment {
  const { references, retained } = consumerOf(deployment);
  const resolution = judge(references, () => present({}, { version }), undefined);
  const annotations = resolvedAnnotations(deployment, resolution, {
    retained: retained.map(tokenOf),
    configHash,
  }) as Record<string, string>;
  return { ...deployment, metadata: { ...deployment.metadata, annotations } };
}

const first = resolved(edited(undefined, 'a'));
const third = resolved(edited(resolved(edited(first, 'b')), 'c'));

test('a rotation leaves the versions of a revision alone, and a roll renews them', () => {
  expect(resolved(first, '2')).toEqual(first);
  expect(resolvedRecord.read(resolved(first, '2', 'hash'))?.versions).toEqual({ 'Secret/a': '2' });
});

test('earlier sources are claimed from the moment of an edit, but do not follow a move', () => {
  expect(consumerOf(edited(third, 'a')).retained.map(tokenOf)).toEqual(['Secret/b', 'Secret/c']);
  expect(consumerOf(edited(third, 'c', 'IAD')).retained).toEqual([]);
});

const report = (inUse: string[], revision = revisionOf(third)) => ({
  name: 'cell',
  live: true,
  report: { revision, inUse, instances: [] },
});

test.each([
  ['every cell has moved on', [report([]), report([])], []],
  ['one cell still uses one', [report([]), report(['Secret/a'])], ['Secret/a']],
  ['a report is about an earlier revision', [report([], 'earlier')], ['Secret/a', 'Secret/b']],
  ['a cell has not been heard', [report([]), { name: 'new' }], ['Secret/a', 'Secret/b']],
  ['a cell asks for more', [report(['Secret/root'])], []],
])('what is retained when %s', (_case, standings, expected) => {
  expect(stillRetained(third, consumerOf(third), standings)).toEqual(expected);
});
