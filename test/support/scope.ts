import { pino } from 'pino';
import { Registry } from 'prom-client';
import { onTestFinished } from 'vitest';
import { childScope } from '../../src/runtime/scope.ts';

/** A silent scope that ends with the test. */
export function testScope(watchSeconds = 30) {
  const scope = childScope({
    log: pino({ level: 'silent' }),
    registry: new Registry(),
    signal: new AbortController().signal,
    watchSeconds,
  });
  onTestFinished(scope.stop);
  return scope;
}
