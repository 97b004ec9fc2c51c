import { expect, test } from 'vitest';
import { configOf } from '../../src/api/config/config.ts';
import { readConfigFile } from '../../src/cli/config-file.ts';
import { useScratch } from './scratch.ts';

const write = useScratch();
const plain = 'presets:\n- keda\nfeatureFlags:\n  enableReferencedDataGate: false\n';

test.each([
  ['plain', plain],
  ['CRLF and a BOM', `\ufeff${plain.replaceAll('\n', '\r\n')}`],
  ['UTF-16, as PowerShell writes', Buffer.from(`\ufeff${plain}`, 'utf16le')],
  [
    'comments, quotes and an empty key',
    '# ours\n---\n"presets": [\'keda\'] # one\ndelivery:\nfeatureFlags:\n      enableReferencedDataGate: no\n---\n',
  ],
  ['JSON', '{"presets":["keda"],"featureFlags":{"enableReferencedDataGate":false}}'],
])('%s gives the same config', async (name, content) => {
  expect(await readConfigFile(write(name, content))).toEqual(
    configOf({ presets: ['keda'], featureFlags: { enableReferencedDataGate: false } }),
  );
});

test('an empty file gives the defaults', async () => {
  expect(await readConfigFile(write('empty', '# nothing yet\n'))).toEqual(configOf());
});

test.each([
  ['delivery:\n  bakend: direct', /bad:2:3: delivery\.bakend: is not a known field/],
  [
    'logLevel: loud\nwatchSeconds: soon',
    /bad:1:1: logLevel: must be one of .*bad:2:1: watchSeconds: must be integer/,
  ],
  ['delivery: {backend: karmada}', /bad:1:1: delivery\.hubKubeconfig: is required/],
  ['a: 1\n---\nb: 2', /bad:3:1: a config file holds one document/],
  ['namespace: My Team', /bad:1:1: namespace: must match pattern/],
  ['- a', /bad:1:1: the config: must be object/],
])('%j is refused by line, key and reason', async (content, message) => {
  await expect(readConfigFile(write('bad', content))).rejects.toThrow(message);
});
