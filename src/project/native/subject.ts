import { skippedNamespaces } from '../../admission/exemptions.ts';
import { type Blocker, Reason } from '../../api/conditions.ts';
import type { Config } from '../../api/config/config.ts';
import { Annotation, Label, MAX_REFERENCES } from '../../api/keys.ts';
import type { KubeObject, Namespace } from '../../api/objects.ts';
import { parseSelector } from '../../api/selectors.ts';
import { collect } from '../../references/collect.ts';
import type { WorkloadKind } from '../../references/kinds.ts';
import type { Destination } from '../../resolver/ports.ts';
import type { Consumer } from '../../resolver/resolver.ts';

/** A native or configured workload that asks something of refgate. */
export interface Subject {
  readonly consumer: Consumer;
  /** Why its `refgate.dev/cells` is not honoured. */
  readonly refusal?: Blocker;
}

const REQUESTS = [Annotation.cells, Annotation.rollOnChange, Annotation.protectSources];

export function asksForAnything({ metadata }: KubeObject): boolean {
  return REQUESTS.some((key) => metadata.annotations?.[key] !== undefined);
}

/** `shop/Deployment.apps/web`. A WorkloadDeployment's id has no middle part. */
export function consumerId({ kind, group }: WorkloadKind, { metadata }: KubeObject): string {
  return `${metadata.namespace}/${kind}.${group}/${metadata.name}`;
}

export function subjectOf(
  kind: WorkloadKind,
  object: KubeObject,
  namespace: Namespace | undefined,
  config: Config,
): Subject {
  const { references } = collect(kind, object);
  const base = { id: consumerId(kind, object), namespace: object.metadata.namespace ?? '' };
  if (references.length > MAX_REFERENCES) {
    return {
      consumer: { ...base, references: [] },
      refusal: unsupported(`it has more than ${MAX_REFERENCES} references; reference fewer sources`),
    };
  }
  const { destination, refusal } = destinationOf(object, namespace, config);
  return { consumer: { ...base, references, destination }, refusal };
}

/** Only what admission has checked may be delivered, so none of the namespaces that it skips takes part. */
function destinationOf(
  { metadata }: KubeObject,
  namespace: Namespace | undefined,
  config: Config,
): { destination?: Destination; refusal?: Blocker } {
  const text = metadata.annotations?.[Annotation.cells];
  if (text === undefined || !namespace) return {};
  if (config.delivery.backend !== 'direct') {
    return {
      refusal: unsupported(
        `the ${config.delivery.backend} back end delivers no data for native kinds; remove the annotation`,
      ),
    };
  }
  if (skippedNamespaces(config).includes(namespace.metadata.name)) {
    return { refusal: unsupported(`admission skips namespace "${metadata.namespace}"; move the workload`) };
  }
  const mode = namespace.metadata.labels?.[Label.mode] ?? 'enforce';
  if (mode !== 'enforce')
    return { refusal: unsupported(`its namespace has ${Label.mode}=${mode}; set it to enforce`) };
  const { selector, error } = parseSelector(text);
  return selector
    ? { destination: { cells: selector } }
    : { refusal: unsupported(`${error}; correct the selector`) };
}

function unsupported(why: string): Blocker {
  return { reason: Reason.unsupported, message: `${Annotation.cells} is not honoured, because ${why}` };
}
