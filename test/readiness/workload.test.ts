import { describe, expect, test } from 'vitest';
import { fingerprint } from '../../src/api/canonical.ts';
import { observedInputRecord, resolvedRecord } from '../../src/api/records.ts';
import { revisionOf } from '../../src/api/revision.ts';
import { inputHindrance } from '../../src/readiness/currency.ts';
import { judgeReadiness } from '../../src/readiness/judge.ts';
import { workload } from '../support/workload.ts';
import { condition, deployment, job } from './objects.ts';

const full = (count: number) => ({
  desiredReplicas: count,
  replicas: count,
  readyReplicas: count,
  updatedReplicas: count,
});
const base = workload({ namespace: 'shop', secrets: ['db'], cities: ['DFW', 'IAD'] });
const { template } = base.spec;
const web = (status: object = {}) => ({
  ...base,
  metadata: { ...base.metadata, generation: 1 },
  status: { observedGeneration: 1, ...full(2), ...status },
});

function placed(city: string, { cell = {}, report = {}, status = {}, spec = {}, annotations = {} } = {}) {
  const object = {
    apiVersion: base.apiVersion,
    kind: 'WorkloadDeployment',
    metadata: { name: `web-main-${city}`, generation: 1, annotations },
    spec: { placementName: 'main', cityCode: city, template, scaleSettings: { minReplicas: 1 }, ...spec },
  };
  const cells = [
    {
      name: city.toLowerCase(),
      live: true,
      report: { revision: revisionOf(object), ...full(1), instances: [], ...report },
      ...cell,
    },
  ];
  return { ...object, status: { observedGeneration: 1, ...full(1), cells, ...status } };
}

const faulty = (reason: string) => ({
  status: { conditions: [condition('ReferencedDataReady', 'False', reason, 'Secret/db')] },
});

describe('Workload', () => {
  test.each([
    ['every cell is ready', {}, 'ready RolledOut'],
    [
      'a cell still runs the earlier revision',
      { report: { revision: 'earlier' } },
      'progressing ProvisioningInstances',
    ],
    ['a cell has a surplus instance', { report: { replicas: 2 } }, 'progressing ProvisioningInstances'],
    ['a cell is silent, though its last report was good', { cell: { live: false } }, 'blocked CellSilent'],
    ['a cell lacks a companion', { cell: { missing: ['Secret/db'] } }, 'progressing AwaitingPropagation'],
    ['a source is missing', faulty('SourceNotFound'), 'blocked SourceNotFound'],
    ['a source may never leave', faulty('SourceUnauthorized'), 'failed SourceUnauthorized'],
    [
      'the cell cannot run it',
      { report: { blocker: { reason: 'Unsupported', message: '' } } },
      'failed Unsupported',
    ],
    [
      'only the earlier revision could not be run',
      { report: { revision: 'earlier', blocker: { reason: 'Unsupported', message: '' } } },
      'progressing ProvisioningInstances',
    ],
    [
      'a deployment has the earlier template',
      { spec: { template: { spec: {} } }, ...faulty('SourceTooLarge') },
      'progressing ProvisioningInstances',
    ],
    [
      'a deployment has the earlier scale',
      { spec: { scaleSettings: { minReplicas: 2 } }, report: full(2) },
      'progressing ProvisioningInstances',
    ],
  ])('%s', (_name, change, expected) => {
    const { state, reason } =
      judgeReadiness({ object: web(), deployments: [placed('DFW'), placed('IAD', change)] }) ?? {};
    expect(`${state} ${reason}`).toBe(expected);
  });

  test('a city that has no deployment yet holds it up', () => {
    expect(judgeReadiness({ object: web(full(1)), deployments: [placed('DFW')] })?.state).toBe('progressing');
  });

  test('a lasting fault does not fail it before the status can have caught up with a repair', () => {
    expect(judgeReadiness({ object: placed('DFW', faulty('CompanionConflict')), watchedMs: 0 })?.state).toBe(
      'blocked',
    );
  });

  test('its own status does where its deployments cannot be read', () => {
    const states = [web(), web({ updatedReplicas: 1 }), web({ observedGeneration: 0 })].map(
      (object) => judgeReadiness({ object })?.state,
    );
    expect(states).toEqual(['ready', 'progressing', 'progressing']);
  });
});

describe('the current data', () => {
  const references = [{ kind: 'Secret', name: 'db' }];
  const at = (version?: string) =>
    new Map([['Secret/db', version ? { found: true, version } : { found: false }]]);
  const versions = { 'Secret/db': '10' };
  const rolled = (stamped?: string) => ({
    'refgate.dev/roll-on-change': 'true',
    [observedInputRecord.key]: observedInputRecord.format({
      key: 'k',
      references: 'r',
      hash: 'h',
      versions,
      stamped,
    }),
  });
  const resolved = placed('DFW', {
    annotations: {
      [resolvedRecord.key]: resolvedRecord.format({ template: fingerprint(template), versions }),
    },
  });
  const native = (annotations: object, hash?: string) =>
    deployment({
      metadata: { annotations },
      spec: { template: { metadata: { annotations: { 'refgate.dev/config-hash': hash } } } },
    });

  test.each([
    ['opted in and unchanged', { object: native(rolled()), sources: at('10') }, undefined],
    ['opted in, and the reader lags', { object: native(rolled()), sources: at('9') }, undefined],
    ['opted in and changed', { object: native(rolled()), sources: at('11') }, 'AwaitingInput'],
    ['opted in, and the source was deleted', { object: native(rolled()), sources: at() }, 'AwaitingInput'],
    [
      'opted in but not yet seen',
      { object: native({ 'refgate.dev/roll-on-change': 'true' }), sources: at('10') },
      'AwaitingInput',
    ],
    ['rolled', { object: native(rolled('h'), 'h'), sources: at('10') }, undefined],
    ['rolled, then reverted', { object: native(rolled('h')), sources: at('10') }, 'RollReverted'],
    ['not opted in', { object: deployment(), sources: at('10') }, 'InputUnproven'],
    [
      'no replicas',
      { object: { ...native(rolled()), spec: { replicas: 0 } }, sources: at('10') },
      'InputUnproven',
    ],
    ['an unreadable source', { object: native(rolled()), sources: new Map() }, 'InputUnproven'],
    ['a Job', { object: job(), sources: at('10') }, 'InputUnproven'],
    [
      'a Workload resolved on this data',
      { object: web(), deployments: [resolved], sources: at('10') },
      undefined,
    ],
    [
      'a Workload resolved on older data',
      { object: web(), deployments: [resolved], sources: at('11') },
      'InputUnproven',
    ],
    [
      'a Workload with one deployment yet to roll',
      { object: web(), deployments: [placed('IAD', { annotations: rolled() })], sources: at('11') },
      'AwaitingInput',
    ],
  ])('%s', (_name, snapshot, reason) => {
    expect(inputHindrance(snapshot, references)?.reason).toBe(reason);
  });

  test('a workload with no references is always current', () => {
    expect(inputHindrance({ object: deployment() }, [])).toBeUndefined();
  });
});
