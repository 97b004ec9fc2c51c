import type { Catalog } from '../../api/config/admission.ts';
import type { Container, InstanceSpec, Volume } from '../../api/instance.ts';
import { quoted } from '../text.ts';
import { checkEnvironment } from './environment.ts';
import type { Field } from './field.ts';
import { checkQuantity } from './quantity.ts';
import { DNS_LABEL, DNS_SUBDOMAIN, IMAGE, LABEL_KEY, MOUNT_PATH, PORT_NAME, type Syntax } from './syntax.ts';
import { cleanPath } from './volumes.ts';

type Volumes = ReadonlyMap<string, Volume>;

const RESOURCE_NAME: Syntax = {
  test: (text) => LABEL_KEY.test(text) && /^(cpu|memory|ephemeral-storage|hugepages-.+)$|\//.test(text),
  advice: 'cpu, memory, ephemeral-storage, hugepages-<size> or a name with a domain',
};
const SIZED_BY_TYPE = 'is not on offer, because the instance type sizes an instance; remove it';

export function checkRuntime({ runtime, volumes = [] }: InstanceSpec, field: Field, catalog: Catalog): void {
  const { resources, sandbox, virtualMachine } = runtime;
  const byName = new Map(volumes.map((volume) => [volume.name, volume]));
  if (catalog.instanceTypes && !resources) {
    field
      .child('resources')
      .report('Required', `is required; set its instanceType to ${catalog.instanceTypes.join(' or ')}`);
  }
  field.child('resources.instanceType').oneOf(resources?.instanceType, catalog.instanceTypes);
  if (catalog.forbidResources && resources?.requests)
    field.child('resources.requests').report('Forbidden', SIZED_BY_TYPE);
  else if (resources) checkResources(resources, field.child('resources'));

  field.exactlyOne(runtime, ['sandbox', 'virtualMachine']);
  if (sandbox) checkSandbox(sandbox, field.child('sandbox'), byName, catalog);
  else if (virtualMachine) checkVirtualMachine(virtualMachine, field.child('virtualMachine'), byName);
}

function checkSandbox(
  { containers, imagePullSecrets }: NonNullable<InstanceSpec['runtime']['sandbox']>,
  field: Field,
  volumes: Volumes,
  catalog: Catalog,
): void {
  if (containers.length === 0) field.child('containers').report('Required', 'is empty; add a container');
  const names = new Set<string>();
  field.child('containers').each(containers, (container, at) => {
    at.child('name').require(container.name, DNS_LABEL);
    at.child('name').unique(container.name, names);
    at.child('image').require(container.image, IMAGE);
    if (container.resources && catalog.forbidResources)
      at.child('resources').report('Forbidden', SIZED_BY_TYPE);
    else if (container.resources) checkResources(container.resources, at.child('resources'));
    checkEnvironment(container, at);
    checkAttachments(container.volumeAttachments, at.child('volumeAttachments'), volumes);
    checkPorts(container.ports, at.child('ports'));
  });
  field
    .child('imagePullSecrets')
    .each(imagePullSecrets, ({ name }, at) => at.child('name').require(name, DNS_SUBDOMAIN));
}

function checkVirtualMachine(
  { volumeAttachments, ports }: NonNullable<InstanceSpec['runtime']['virtualMachine']>,
  field: Field,
  volumes: Volumes,
): void {
  const attachments = field.child('volumeAttachments');
  const [boot] = volumeAttachments;
  if (!boot) attachments.report('Required', 'is empty; attach a disk to boot from');
  else if (!volumes.get(boot.name)?.disk?.template.spec.populator?.image) {
    attachments
      .at(0)
      .child('name')
      .report('Required', 'must be the boot disk; attach a disk with an image first');
  }
  checkAttachments(volumeAttachments, attachments, volumes);
  checkPorts(ports, field.child('ports'));
}

function checkResources(
  { limits = {}, requests = {} }: NonNullable<Container['resources']>,
  field: Field,
): void {
  const amounts = (list: typeof limits, at: Field): Map<string, number | undefined> =>
    new Map(
      Object.entries(list).map(([name, quantity]) => {
        at.at(name).require(name, RESOURCE_NAME);
        return [name, checkQuantity(quantity, at.at(name))];
      }),
    );
  const ceilings = amounts(limits, field.child('limits'));
  for (const [name, amount = 0] of amounts(requests, field.child('requests'))) {
    if (amount > (ceilings.get(name) ?? Infinity)) {
      field
        .child('requests')
        .at(name)
        .report('Invalid', `is above its limit of ${limits[name]}; lower it or raise the limit`);
    }
  }
}

function checkAttachments(attachments: Container['volumeAttachments'], field: Field, volumes: Volumes): void {
  const paths = new Set<string>();
  field.each(attachments, ({ name, mountPath }, at) => {
    const volume = volumes.get(name);
    if (!volume)
      at.child('name').report('NotFound', `there is no volume ${quoted(name)}; add it or correct the name`);
    if (mountPath === undefined) return;
    const mount = at.child('mountPath');
    mount.require(mountPath, MOUNT_PATH);
    mount.unique(mountPath, paths, cleanPath(mountPath));
    if (volume?.disk && !volume.disk.template.spec.populator) {
      mount.report(
        'NotFound',
        `disk ${quoted(name)} has no filesystem to mount; give it a populator or remove mountPath`,
      );
    }
  });
}

function checkPorts(ports: Container['ports'], field: Field): void {
  const names = new Set<string>();
  field.each(ports, ({ name, port }, at) => {
    at.child('name').require(name, PORT_NAME);
    at.child('name').unique(name, names);
    at.child('port').within(port, 1, 65535);
  });
}
