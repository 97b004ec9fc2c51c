import { fingerprint } from '../../api/canonical.ts';
import { Annotation, Label } from '../../api/keys.ts';
import type { KubeObject } from '../../api/objects.ts';
import { referencedByRecord } from '../../api/records.ts';
import type { SourceObject } from '../../api/sources.ts';
import { isOlder, newestOf } from '../../kube/versions.ts';
import type { Claim, Companion, Content } from '../../resolver/ports.ts';
import { contentOf } from '../../resolver/reading.ts';
import type { Step } from './mirror.ts';

/** What is remembered of a companion on a cell. The digest stands in for its data, and never leaves this process. */
export interface Copy extends KubeObject {
  readonly digest: string;
  readonly type?: string;
  readonly immutable?: boolean;
}

export interface CopyPlan {
  readonly projectId: string;
  /** The namespace on the cell. */
  readonly namespace: string;
  readonly companion: Companion;
  /** The claims that apply to this cell and namespace. */
  readonly claims: ReadonlyMap<string, Claim>;
  /** Consumers that no longer claim the source, but whose old Pods here still use it. */
  readonly lingering: readonly string[];
  readonly existing: Copy | undefined;
}

/** `referenced-by` is a record for people. Capped, it stays far below the limit on annotations. */
const MAX_RECORDED_CLAIMS = 500;

const digests = new WeakMap<Content, string>();

export function digestOf(content: Content): string {
  const digest = digests.get(content) ?? fingerprint(content);
  digests.set(content, digest);
  return digest;
}

export function versionOf(copy: Copy): string | undefined {
  const version = copy.metadata.annotations?.[Annotation.sourceVersion];
  return version !== undefined && /^\d+$/.test(version) ? version : undefined;
}

function ownerMark(projectId: string, namespace: string | undefined, name: string): string {
  return `${projectId}/${namespace}/${name}`;
}

/**
 * The annotation names the object itself, so a manifest that someone copied from a companion is not taken
 * for one. Either mark alone is enough, so that an edit to the other can be repaired.
 */
export function recogniseCopy(projectId: string, object: SourceObject): Copy | undefined {
  const { namespace, name, labels, annotations } = object.metadata;
  const mark = annotations?.[Annotation.companionOf];
  const ours =
    mark === undefined
      ? labels?.[Label.project] === projectId && labels[Label.companion] === 'true'
      : mark === ownerMark(projectId, namespace, name);
  if (!ours) return undefined;
  return {
    metadata: object.metadata,
    digest: fingerprint(contentOf(object)),
    type: object.type,
    immutable: object.immutable,
  };
}

export function planCopy({
  projectId,
  namespace,
  companion,
  claims,
  lingering,
  existing,
}: CopyPlan): Step<SourceObject> {
  if (companion.withdrawn || claims.size + lingering.length === 0) return { delete: true };
  const { latest, name } = companion;
  let granted = false;
  let awaited = '0';
  for (const claim of claims.values()) {
    granted ||= claim.granted;
    awaited = newestOf(awaited, claim.minVersion);
  }
  if (!latest || !granted) return { keep: true };

  const labels = { [Label.companion]: 'true', [Label.project]: projectId };
  const annotations = {
    [Annotation.companionOf]: ownerMark(projectId, namespace, name),
    [Annotation.referencedBy]: referencedByRecord.format(
      [...claims.keys(), ...lingering].sort().slice(0, MAX_RECORDED_CLAIMS),
    ),
  };
  // `latest` was read after every claim was resolved, so it satisfies them even if a restore set versions back.
  const version = newestOf(latest.version, awaited);
  const sameContent = existing?.digest === digestOf(latest.content);
  if (
    existing &&
    sameContent &&
    includes(existing.metadata.labels, labels) &&
    includes(existing.metadata.annotations, annotations)
  ) {
    // An edit to the source's metadata raises its version, but is worth a write only to a consumer that waits for it.
    const stamp = versionOf(existing);
    if (!isOlder(stamp, awaited) && !isOlder(version, stamp)) return { keep: true };
  }
  return {
    recreate:
      existing !== undefined && (existing.type !== latest.content.type || existing.immutable === true),
    write: {
      metadata: {
        namespace,
        name,
        labels: { ...existing?.metadata.labels, ...labels },
        annotations: {
          ...existing?.metadata.annotations,
          ...annotations,
          [Annotation.sourceVersion]: version,
        },
      },
      ...latest.content,
    },
  };
}

function includes(actual: Record<string, string> | undefined, wanted: Record<string, string>): boolean {
  return Object.entries(wanted).every(([key, value]) => actual?.[key] === value);
}
