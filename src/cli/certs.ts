import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { serviceHost } from '../api/installation.ts';
import { CELL_NAMESPACE } from '../api/keys.ts';
import { createAuthority, issueServing, validFor } from '../kube/certificates.ts';
import { UsageError } from './failure.ts';

export interface CertsOptions {
  dir: string;
  host?: string[];
  force?: boolean;
}

const DEFAULT_HOSTS = ['localhost', '127.0.0.1', serviceHost({ namespace: CELL_NAMESPACE })];
const DNS_NAME = /^(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*$/i;

export async function certs({ dir, host: hosts = DEFAULT_HOSTS, force }: CertsOptions): Promise<void> {
  const odd = hosts.find((host) => !isIP(host) && !DNS_NAME.test(host));
  if (odd !== undefined)
    throw new UsageError(
      `--host ${JSON.stringify(odd)} is no DNS name or IP address; leave out any scheme and port`,
    );
  const validity = validFor(365);
  const authority = await createAuthority('refgate development CA', validity);
  const { cert, key } = await issueServing(authority, hosts, validity);
  const files = [
    { path: join(dir, 'ca.crt'), text: authority.cert, mode: 0o644 },
    { path: join(dir, 'tls.crt'), text: cert, mode: 0o644 },
    { path: join(dir, 'tls.key'), text: key, mode: 0o600 },
  ];
  const taken = files.find(({ path }) => existsSync(path));
  if (taken && !force)
    throw new UsageError(`${taken.path} exists; choose another --dir, or pass --force to replace it`);
  await mkdir(dir, { recursive: true });
  for (const { path, text, mode } of files) {
    // An existing file would keep its mode.
    await rm(path, { force: true });
    await writeFile(path, text, { mode });
  }
  process.stdout.write(`wrote ${files.map(({ path }) => path).join(', ')} for ${hosts.join(', ')}\n`);
}
