import { posix } from 'node:path';
import type { Catalog } from '../../api/config/admission.ts';
import type { Disk, InstanceSpec, Volume } from '../../api/instance.ts';
import { quoted } from '../text.ts';
import type { Field } from './field.ts';
import { checkPositiveQuantity } from './quantity.ts';
import { DATA_KEY, DNS_LABEL, DNS_SUBDOMAIN, ITEM_PATH } from './syntax.ts';

const GIBIBYTE = 2 ** 30;

export function checkVolumes({ volumes, runtime }: InstanceSpec, field: Field, catalog: Catalog): void {
  const holders = [...(runtime.sandbox?.containers ?? []), runtime.virtualMachine];
  const attached = new Set(
    holders.flatMap((holder) => holder?.volumeAttachments ?? []).map(({ name }) => name),
  );
  const names = new Set<string>();
  const devices = new Set<string>();
  field.each(volumes, (volume, at, index) => {
    const { name, disk, configMap, secret } = volume;
    at.child('name').require(name, DNS_LABEL);
    at.child('name').unique(name, names);
    if (name && !attached.has(name)) {
      at.child('name').report(
        'Required',
        `${quoted(name)} is not attached; add it to some volumeAttachments or remove it`,
      );
    }
    at.exactlyOne(volume, ['disk', 'configMap', 'secret']);
    if (disk) {
      at.child('disk.deviceName').unique(disk.deviceName || `persistent-disk-${index}`, devices);
      checkDisk(disk.template.spec, at.child('disk.template.spec'), catalog);
    } else if (configMap) {
      at.child('configMap.name').require(configMap.name, DNS_SUBDOMAIN);
      checkFiles(configMap, at.child('configMap'));
    } else if (secret) {
      at.child('secret.secretName').require(secret.secretName, DNS_SUBDOMAIN);
      checkFiles(secret, at.child('secret'));
    }
  });
}

/** One spelling for all the paths that name the same file. */
export function cleanPath(path: string): string {
  return posix.normalize(`${path}/`);
}

function checkFiles({ defaultMode, items }: NonNullable<Volume['configMap' | 'secret']>, field: Field): void {
  checkMode(defaultMode, field.child('defaultMode'));
  const paths = new Set<string>();
  field.child('items').each(items, ({ key, path, mode }, at) => {
    at.child('key').require(key, DATA_KEY);
    at.child('path').require(path, ITEM_PATH);
    at.child('path').unique(path, paths, cleanPath(path));
    checkMode(mode, at.child('mode'));
  });
}

function checkMode(mode: number | undefined, field: Field): void {
  field.within(
    mode,
    0,
    0o777,
    'write an octal mode with its leading zero, such as 0644, which is 420 in JSON',
  );
}

function checkDisk(
  { type, populator, resources }: Disk['template']['spec'],
  field: Field,
  catalog: Catalog,
): void {
  field.child('type').oneOf(type ?? 'pd-standard', catalog.diskTypes);
  if (populator) field.child('populator').exactlyOne(populator, ['image', 'filesystem']);
  field.child('populator.image.name').oneOf(populator?.image?.name, catalog.diskImages);
  field.child('populator.filesystem.type').oneOf(populator?.filesystem?.type, catalog.filesystems);

  const storage = resources?.requests?.storage;
  const requests = field.child('resources.requests');
  if (storage !== undefined) {
    checkSize(storage, requests.at('storage'), catalog, populator?.image !== undefined);
  } else if (resources || !populator?.image) {
    const missing = resources
      ? resources.requests
        ? requests.at('storage')
        : requests
      : field.child('resources');
    missing.report('Required', "is required; give the disk's size as resources.requests.storage");
  }
}

function checkSize(storage: string | number, field: Field, { diskSize }: Catalog, hasImage: boolean): void {
  const bytes = checkPositiveQuantity(storage, field);
  if (bytes === undefined || !diskSize) return;
  const size = bytes / GIBIBYTE;
  const min = Math.max(diskSize.minGi, hasImage ? (diskSize.minImageGi ?? 0) : 0);
  if (!Number.isInteger(size) || size < min || size > diskSize.maxGi) {
    field.report('Invalid', `${storage} is not on offer; use whole Gi from ${min}Gi to ${diskSize.maxGi}Gi`);
  }
}
