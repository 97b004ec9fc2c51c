import { createHmac, randomBytes } from 'node:crypto';
import { Label } from '../../api/keys.ts';
import { secrets } from '../../api/resources.ts';
import type { KubeClient } from '../../kube/client.ts';

export interface HashKey {
  readonly secret: Buffer;
  /** Safe to publish. */
  readonly id: string;
}

export const HASH_KEY_SECRET = 'refgate-hash-key';
const KEY_BYTES = 32;

export function hashKeyOf(secret: Buffer): HashKey {
  return { secret, id: createHmac('sha256', secret).update('id').digest('hex').slice(0, 8) };
}

/** The key that keeps a reader of `CONFIG_HASH` from testing guesses at a Secret. It is made on first use. */
export class HashKeyStore {
  readonly #client: KubeClient;
  readonly #namespace: string;
  #key: Promise<HashKey> | undefined;

  constructor(client: KubeClient, namespace: string) {
    this.#client = client;
    this.#namespace = namespace;
  }

  current(): Promise<HashKey> {
    this.#key ??= this.#load().catch((error) => {
      this.#key = undefined;
      throw error;
    });
    return this.#key;
  }

  async #load(): Promise<HashKey> {
    const address = { namespace: this.#namespace, name: HASH_KEY_SECRET };
    const stored =
      (await this.#client.get(secrets, address)) ??
      (await this.#client.create(secrets, {
        metadata: { ...address, labels: { [Label.export]: 'false' } },
        data: { key: randomBytes(KEY_BYTES).toString('base64') },
      }));
    const secret = Buffer.from(stored.data?.key ?? '', 'base64');
    if (secret.length < KEY_BYTES)
      throw new Error(
        `Secret "${HASH_KEY_SECRET}" has no key of ${KEY_BYTES} bytes; delete it, and a new one is made`,
      );
    return hashKeyOf(secret);
  }
}
