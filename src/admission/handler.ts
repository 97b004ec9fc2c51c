import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { Config } from '../api/config/config.ts';
import { KubeClient } from '../kube/client.ts';
import { kindsOf } from '../references/kinds.ts';
import { Judge } from './judge.ts';
import { admissionMetrics } from './metrics.ts';
import { type ProjectCluster, projectCluster } from './project.ts';
import { TIMEOUT_SECONDS } from './registration.ts';
import {
  type AdmissionRequest,
  type AdmissionReview,
  answer,
  isWrite,
  parseRequest,
  summary,
  type Verdict,
} from './review.ts';
import { quoted } from './text.ts';

/** What the transport knows about a call. */
export interface Call {
  /** `warn` turns the faults of native and configured kinds into warnings. The default is `enforce`. */
  mode?: 'enforce' | 'warn';
  /** The API server's `timeout` parameter. */
  timeoutSeconds?: number;
  /** The segment after the webhook's path, if there was one. */
  token?: string;
  remoteAddress?: string;
}

/** Picks the cluster that a request is about, or throws `Unidentified`. */
export type ClusterFinder = (
  request: AdmissionRequest,
  call: Call,
) => ProjectCluster | Promise<ProjectCluster>;

export interface AdmissionOptions {
  config: Config;
  /** A client that may create SubjectAccessReviews, or a way to choose among several clusters. */
  cluster: KubeClient | ClusterFinder;
  /** With a client as `cluster` and the karmada back end: a client of the hub. */
  hub?: KubeClient;
  /** Gets one line for each decision. */
  log?: Pick<Logger, 'info'>;
  registry?: Registry;
}

/** Answers a parsed AdmissionReview. Rejects, with `MalformedReview`, only if the body is none. */
export type AdmissionHandler = (review: unknown, call?: Call) => Promise<AdmissionReview>;

export function admissionHandler({
  config,
  cluster,
  hub,
  log,
  registry,
}: AdmissionOptions): AdmissionHandler {
  const kinds = kindsOf(config);
  const judge = new Judge(config);
  const metrics = registry && admissionMetrics(registry);
  const find = cluster instanceof KubeClient ? always(projectCluster(config, cluster, { hub })) : cluster;

  return async (review, call = {}) => {
    const start = performance.now();
    const request = parseRequest(review);
    const kind = kinds.find(request.kind.group, request.kind.kind);
    const enforced = call.mode !== 'warn' || kind?.shape === 'instance';
    let verdict: Verdict;
    if (!isWrite(request)) verdict = { basis: 'unchanged', faults: [] };
    else if (!kind) verdict = uncovered(request);
    else {
      const deadline = start + budgetMs(call.timeoutSeconds);
      verdict = await judge.decide({ request, kind, enforced, deadline }, () => find(request, call));
    }

    const { basis, faults } = verdict;
    const decision = faults.length === 0 ? 'allowed' : enforced ? 'denied' : 'warned';
    const elapsedMs = performance.now() - start;
    metrics?.decisions.inc({ kind: kind?.kind ?? 'other', decision, basis });
    metrics?.seconds.observe(elapsedMs / 1000);
    log?.info(
      {
        uid: request.uid,
        user: request.userInfo.username,
        operation: request.operation,
        kind: request.kind.kind,
        subresource: request.subResource,
        namespace: request.namespace,
        object: request.name,
        dryRun: request.dryRun || undefined,
        decision,
        basis,
        faults: faults.length > 0 ? summary(faults) : undefined,
        ms: Math.round(elapsedMs * 100) / 100,
      },
      'admission',
    );
    return answer(request, verdict, decision);
  };
}

function always(cluster: ProjectCluster): ClusterFinder {
  return () => cluster;
}

/** The API server rounds its timeout up to whole seconds, so the answer must come a second early. */
function budgetMs(timeoutSeconds = TIMEOUT_SECONDS): number {
  return Math.max(timeoutSeconds - 1.2, 0.5) * 1000;
}

function uncovered({ kind: { group, kind } }: AdmissionRequest): Verdict {
  const message = `refgate is registered for ${quoted(group ? `${kind}.${group}` : kind)} but its config lacks that kind; add it to kinds or presets`;
  return { basis: 'checked', faults: [{ type: 'NotSupported', field: 'kind', message }] };
}
