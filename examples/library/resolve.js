// Resolves a Deployment's references into a back end of our own, with no cluster and no server.
// Run it with: node examples/library/resolve.js
import { collectReferences, Resolver } from 'refgate';

const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { namespace: 'shop', name: 'web' },
  spec: {
    template: {
      spec: {
        containers: [
          {
            name: 'app',
            envFrom: [{ configMapRef: { name: 'settings' } }],
            env: [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } }],
          },
        ],
      },
    },
  },
};

// The first port says where sources come from. `kubeSourceReader(client)` reads them from a cluster.
/** @type {Map<string, import('refgate').SourceObject>} */
const vault = new Map();
vault.set('ConfigMap/settings', {
  metadata: { name: 'settings', resourceVersion: '1' },
  data: { COLOUR: 'blue' },
});

/** @type {import('refgate').SourceReader} */
const reader = { read: async ({ kind, name }) => vault.get(`${kind}/${name}`) };

// The second port hears what is wanted of each copy. This one keeps the copies of one site in memory.
const copies = new Map();

/** @type {import('refgate').DeliveryBackend} */
const backend = {
  copies: true,
  sync({ kind, name, claims, latest, withdrawn }) {
    const key = `${kind}/${name}`;
    if (withdrawn || claims.size === 0) copies.delete(key);
    else if (latest && [...claims.values()].some((claim) => claim.granted)) copies.set(key, latest);
  },
};

/** @param {string} step */
function show(step) {
  const held = [...copies].map(([key, { version }]) => `${key}@${version}`);
  console.log(`${step}: ${held.join(', ') || 'no copies'}`);
}

const resolver = new Resolver({ reader, backend });
const consumer = {
  id: 'shop/web',
  namespace: 'shop',
  references: collectReferences(deployment),
  destination: { city: 'DFW' },
};

const { blocker } = await resolver.resolve(consumer);
console.log(`blocked: ${blocker?.reason}`);
show('resolved');

vault.set('Secret/db', {
  metadata: { name: 'db', resourceVersion: '2' },
  data: { password: btoa('example') },
});
await resolver.refresh({ kind: 'Secret', namespace: 'shop', name: 'db' });
show('Secret created');

resolver.release(consumer.id);
show('released');
