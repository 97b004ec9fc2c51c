import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { judgeReadiness } from '../../src/readiness/judge.ts';
import { hasSharedData, sharedData } from '../support/shared-data.ts';

const read = (file: string) => JSON.parse(readFileSync(sharedData('readiness', file), 'utf8'));
const statesOf = (...files: string[]) =>
  files.flatMap(read).map((object) => judgeReadiness({ object })?.state);

describe.skipIf(!hasSharedData)('recorded Pod and Job histories', () => {
  test('every sequence reaches ready exactly when its verdict says so', () => {
    const { sequences } = read('expected.json');
    expect(sequences).toHaveLength(19);
    const judged = sequences.map(({ files }) => ({ files, ready: statesOf(...files).includes('ready') }));
    expect(judged).toEqual(sequences.map(({ files, ready }) => ({ files, ready })));
  });

  test('no history that ends well fails on the way, so wait would not give up on it', () => {
    const { sequences } = read('expected.json');
    const lasting = sequences.filter(({ files, ready }) => ready && files.length === 1);
    expect(lasting.flatMap(({ files }) => statesOf(...files))).not.toContain('failed');
  });

  test.each([
    ['pod/imagePullError', 'blocked'],
    ['pod/unscheduled', 'blocked'],
    ['pod/crashLoopBackoff', 'blocked'],
    ['job/backoffLimitExceeded', 'failed'],
    ['job/deadlineExceeded', 'failed'],
    ['job/running', 'progressing'],
  ])('%s ends %s', (name, state) => {
    expect(statesOf(`cloud-ready-checks/workflows/kubernetes/${name}.json`).at(-1)).toBe(state);
  });
});
