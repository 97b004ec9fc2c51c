import { expect, test } from 'vitest';
import { useSandbox } from '../support/sandbox.ts';
import { testTheFlow } from './flow.ts';

const sandbox = useSandbox({ cells: {} });

testTheFlow(sandbox, { delivery: 'local', runtime: 'statefulset' });

test('no Pod reached the node without its data', () => {
  expect(sandbox().violations).toEqual([]);
});
