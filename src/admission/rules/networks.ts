import { BlockList, isIPv4 } from 'node:net';
import type { Catalog } from '../../api/config/admission.ts';
import type { NetworkInterface } from '../../api/instance.ts';
import { MAX_REFERENCES } from '../../api/keys.ts';
import type { Field } from './field.ts';
import { CIDR, DNS_LABEL, PORT_NAME } from './syntax.ts';

export function checkNetworks(interfaces: NetworkInterface[] = [], field: Field, catalog: Catalog): void {
  if (catalog.requireNetwork && interfaces.length === 0)
    field.report('Required', 'is empty; add a network interface');
  if (interfaces.length > MAX_REFERENCES) {
    field.report(
      'TooMany',
      `has ${interfaces.length} entries and the limit is ${MAX_REFERENCES}; remove some`,
    );
  }
  field.each(interfaces, ({ network, networkPolicy }, at) => {
    if (network.name === '') at.child('network.name').report('Invalid', 'is empty; name a network');
    at.child('network.name').accept(network.name, DNS_LABEL);
    at.child('network.namespace').accept(network.namespace, DNS_LABEL);
    at.child('networkPolicy.ingress').each(networkPolicy?.ingress, ({ ports, from }, rule) => {
      rule.child('ports').each(ports, checkPortRange);
      rule.child('from').each(from, ({ ipBlock }, peer) => {
        if (ipBlock) checkBlock(ipBlock, peer.child('ipBlock'));
        else peer.report('Required', 'is empty; add an ipBlock');
      });
    });
  });
}

function checkPortRange({ port, endPort }: { port?: string | number; endPort?: number }, field: Field): void {
  if (typeof port === 'string') field.child('port').require(port, PORT_NAME);
  else field.child('port').within(port, 1, 65535);
  if (typeof port === 'number') field.child('endPort').within(endPort, port, 65535);
  else if (endPort !== undefined)
    field.child('endPort').report('Invalid', 'needs a numeric port; add one or remove endPort');
}

function checkBlock({ cidr, except }: { cidr: string; except?: string[] }, field: Field): void {
  field.child('cidr').require(cidr, CIDR);
  field.child('except').each(except, (excepted, at) => {
    at.require(excepted, CIDR);
    if (CIDR.test(cidr) && CIDR.test(excepted) && !isStrictlyInside(excepted, cidr)) {
      at.report('Invalid', `${excepted} is not a part of ${cidr}; use a smaller range inside it`);
    }
  });
}

function isStrictlyInside(inner: string, outer: string): boolean {
  const [address = '', bits] = inner.split('/');
  const [network = '', networkBits] = outer.split('/');
  const family = isIPv4(network) ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(network, Number(networkBits), family);
  return Number(bits) > Number(networkBits) && range.check(address, family);
}
