import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { Registry } from 'prom-client';
import { expect, onTestFinished, test } from 'vitest';
import { configOf } from '../../../src/api/config/config.ts';
import { createAuthority, issueServing, type Pair, validFor } from '../../../src/kube/certificates.ts';
import { servingCertificates } from '../../../src/server/certificates/serving.ts';
import { eventually } from '../../support/eventually.ts';

test('files are followed, but not while they are absent, half written or mismatched', async () => {
  const certDir = await mkdtemp(join(tmpdir(), 'refgate-'));
  const ending = new AbortController();
  onTestFinished(() => {
    ending.abort();
    return rm(certDir, { recursive: true });
  });
  const authority = await createAuthority('test', validFor(1));
  const [first, second] = await Promise.all(
    [1, 2].map(() => issueServing(authority, ['localhost'], validFor(1))),
  );
  const write = async ({ cert, key }: Pair) => {
    await writeFile(join(certDir, 'tls.key'), key);
    await writeFile(join(certDir, 'tls.crt'), cert);
  };
  const warnings: string[] = [];
  const log = pino({ level: 'warn' }, { write: (line) => warnings.push(line) });
  const scope = { log, registry: new Registry(), signal: ending.signal, watchSeconds: 30 };
  const served: Pair[] = [];
  const config = configOf({ webhookServer: { tls: { certDir } } });
  const started = servingCertificates(
    { config, scope, replica: 'a', credentials: undefined as never },
    (pair) => served.push(pair),
  );

  await eventually(() => expect(warnings.join()).toContain('ENOENT'));
  await write({ ...first, cert: first.cert.slice(0, 200) });
  await eventually(() => expect(warnings.at(-1)).toContain('not a certificate and its key'));
  await write(first);
  await started;

  warnings.length = 0;
  await write({ cert: second.cert, key: first.key });
  await eventually(() => expect(warnings).not.toEqual([]));
  await write(second);
  await eventually(() => expect(served).toEqual([first, second]));
});
