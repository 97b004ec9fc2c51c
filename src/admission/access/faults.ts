import type { Config } from '../../api/config/config.ts';
import type { Fault } from '../../api/faults.ts';
import { MAX_REFERENCES } from '../../api/keys.ts';
import { type ServiceAccount, valueAt } from '../../api/objects.ts';
import { serviceAccounts } from '../../api/resources.ts';
import type { KubeClient } from '../../kube/client.ts';
import { messageOf } from '../../kube/errors.ts';
import type { Reference } from '../../references/collect.ts';
import type { WorkloadKind } from '../../references/kinds.ts';
import { servedResource } from '../../references/served.ts';
import { type Inspection, inspect, kindOf, textAt } from '../rules/validate.ts';
import { quoted, shown } from '../text.ts';
import { type Author, type Refusal, refusalOf, type TimeLeft } from './author.ts';
import { type ListHints, unreadable } from './sources.ts';

export interface AccessContext {
  config: Config;
  /** Reads a Pod's ServiceAccount, and a borrowed template. */
  client: KubeClient;
  author: Author;
  namespace: string;
  hints?: ListHints;
  timeLeft?: TimeLeft;
}

/** A fault for each use of a source or network that the author has no right to, as the webhook reports it. */
export async function accessFaults(object: unknown, context: AccessContext): Promise<Fault[]> {
  const kind = kindOf(object, context.config);
  return kind
    ? reviewAccess(kind, object, inspect(kind, object, context.namespace, context.config), context)
    : [];
}

export async function reviewAccess(
  kind: WorkloadKind,
  object: unknown,
  inspection: Inspection,
  context: AccessContext,
): Promise<Fault[]> {
  const { references } = inspection;
  const found = await Promise.all([
    networkFaults(inspection, context),
    kind.group === '' && kind.kind === 'Pod'
      ? podFaults(object, references, context)
      : sourceFaults(references, context),
    kind.borrowPath ? borrowedFaults(kind.borrowPath, object, context) : [],
  ]);
  return found.flat();
}

/** A question that got no answer denies, and says that it is worth asking again. */
export function unanswered(field: string, question: string, error: unknown): Fault {
  const message = `could not check ${question}: ${shown(messageOf(error))}; this is temporary, try again`;
  return { type: 'InternalError', field, message };
}

function refused(
  field: string,
  { name }: Author,
  deed: string,
  namespace: string,
  { error }: Refusal,
): Fault {
  const what = `${deed} in namespace ${quoted(namespace)}`;
  return error === undefined
    ? {
        type: 'Forbidden',
        field,
        message: `${shown(name)} may not ${what}; grant it or remove the reference`,
      }
    : unanswered(field, `whether ${shown(name)} may ${what}`, error);
}

async function sourceFaults(
  references: Reference[],
  { author, namespace, hints }: AccessContext,
): Promise<Fault[]> {
  return (await unreadable(author, namespace, references, hints)).flatMap((refusal) => {
    const { kind, name, paths } = refusal.reference;
    return paths.map((path) => refused(path, author, `get ${kind} ${quoted(name)}`, namespace, refusal));
  });
}

/** The API server has already added the pull secrets of the Pod's ServiceAccount. They are not the author's doing. */
async function podFaults(pod: unknown, references: Reference[], context: AccessContext): Promise<Fault[]> {
  if (!references.some(({ pullOnly }) => pullOnly)) return sourceFaults(references, context);
  const { client, namespace, timeLeft } = context;
  const name = textAt(pod, ['spec', 'serviceAccountName']) || 'default';
  let account: ServiceAccount | undefined;
  let failure: Fault | undefined;
  try {
    account = await client.get(serviceAccounts, { namespace, name }, { timeoutMs: timeLeft?.() });
  } catch (error) {
    failure = unanswered(
      'spec.imagePullSecrets',
      `the pull secrets of ServiceAccount ${quoted(name)}`,
      error,
    );
  }
  const inherited = new Set(account?.imagePullSecrets?.map((secret) => secret.name));
  const own = references.filter((reference) => !(reference.pullOnly && inherited.has(reference.name)));
  const faults = await sourceFaults(own, context);
  return failure && faults.some(({ field }) => field.startsWith(failure.field))
    ? [...faults, failure]
    : faults;
}

/** A lender that does not exist yet passes: whoever creates it is checked then. */
async function borrowedFaults(
  path: readonly string[],
  object: unknown,
  context: AccessContext,
): Promise<Fault[]> {
  const { client, config, namespace, timeLeft } = context;
  const pointer = valueAt(object, path);
  if (pointer === undefined || pointer === null) return [];
  const field = path.join('.');
  const kind = kindOf(pointer, config);
  if (!kind?.lends) {
    return [
      {
        type: 'NotSupported',
        field,
        message:
          'cannot be followed; give the apiVersion and kind of a Deployment, ReplicaSet or PodTemplate',
      },
    ];
  }
  const name = textAt(pointer, ['name']);
  const lender = `${kind.kind} ${quoted(name)}`;
  try {
    const served = await servedResource(client, kind);
    const lent = served && (await client.get(served, { namespace, name }, { timeoutMs: timeLeft?.() }));
    const { references, faults } = inspect(kind, lent, namespace, config);
    return [
      ...faults.filter(({ type }) => type === 'TooMany'),
      ...(await sourceFaults(references, context)),
    ].map((fault) => ({ ...fault, field, message: `${lender}, at ${fault.field}: ${fault.message}` }));
  } catch (error) {
    return [unanswered(field, `the template of ${lender}`, error)];
  }
}

async function networkFaults({ typed }: Inspection, context: AccessContext): Promise<Fault[]> {
  const interfaces = typed?.spec.template.spec.networkInterfaces ?? [];
  if (interfaces.length > MAX_REFERENCES) return [];
  const asked = new Map<string, Promise<Refusal | undefined>>();
  const found = interfaces.map(async ({ network }, index) => {
    const { name } = network;
    const namespace = network.namespace || context.namespace;
    const right = {
      verb: 'use',
      group: 'networking.datumapis.com',
      version: 'v1alpha',
      resource: 'networks',
      namespace,
      name,
    };
    const answer = asked.get(`${namespace}/${name}`) ?? refusalOf(context.author, right);
    asked.set(`${namespace}/${name}`, answer);
    const refusal = await answer;
    const field = `spec.template.spec.networkInterfaces[${index}].network`;
    return refusal ? [refused(field, context.author, `use Network ${quoted(name)}`, namespace, refusal)] : [];
  });
  return (await Promise.all(found)).flat();
}
